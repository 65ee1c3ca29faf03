package web

import (
	"strings"
	"testing"
)

func TestPrivateHosts(t *testing.T) {
	for want, hosts := range map[bool]string{
		true: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16
			224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00:ec2::254 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1::
			localhost app.localhost printer.local metadata.google.internal wiki 2130706433 127.1 0x7f.0.0.0x1`,
		false: `8.8.8.8 172.32.0.1 100.128.0.1 198.18.0.5 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808 example.com 163.com localhost.example.com`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if privateHost(host) != want {
				t.Errorf("%s: want private %v", host, want)
			}
		}
	}
}

func TestOneTargetForEachHost(t *testing.T) {
	for text, want := range map[string]string{
		"HTTPS://Example.COM.:443/a": "example.com",
		"http://u:p@example.com:080": "example.com",
		"http://example.com:443":     "example.com:443",
		"http://[::1]:8080":          "[::1]:8080",
		"http://ｅxample。com。":        "example.com",
		"http://%EF%BD%85xample.com": "example.com",
		"http://Bücher.example:81":   "xn--bcher-kva.example:81",
	} {
		if address, err := parseAddress(text); err != nil || target(address) != want {
			t.Errorf("%s gave %v, %v", text, address, err)
		}
	}
	for _, text := range []string{"http://a.test／b.test", "http://\u00ad", "http://a.test：81"} {
		_, err := parseAddress(text)
		wantError(t, err, "not a valid host name")
	}
}
