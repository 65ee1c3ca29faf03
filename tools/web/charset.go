package web

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"reasonix/tools/disk/textfile"
)

var declaredCharset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:charset|encoding)=["']?([\w-]+)`) })

// text decodes the body by the charset that its header or its start declares. Few
// are known here, because the tables of all the others would add 0.6 MB.
func (p *page) text() (string, error) {
	label, head := "", p.Header.Get("Content-Type")+" "+string(p.body[:min(len(p.body), 1024)])
	// Many pages in UTF-8 are labelled as something else, and few others are valid as it.
	if found := declaredCharset().FindStringSubmatch(strings.ToLower(head)); found != nil && !utf8.Valid(p.body) {
		label = found[1]
	}
	switch label {
	case "gbk", "gb2312", "gb18030":
		return simplifiedchinese.GB18030.NewDecoder().String(string(p.body))
	case "iso-8859-1", "latin1", "us-ascii", "windows-1252":
		return western(p.body), nil
	}
	if label != "" && !strings.HasPrefix(label, "utf") {
		return "", fmt.Errorf("this is in %s, which cannot be read here; download it with a command and convert it with iconv", label)
	}
	file, err := textfile.Decode(p.body)
	if err != nil {
		return "", fmt.Errorf("%w; download it with a command", err)
	}
	return file.Text, nil
}

// western decodes Windows-1252, which is Latin-1 but for 32 codes. Package charmap
// would bring forty other tables with it.
func western(body []byte) string {
	differing := []rune("€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ")
	var text strings.Builder
	for _, b := range body {
		if 0x80 <= b && b < 0xA0 {
			text.WriteRune(differing[b-0x80])
		} else {
			text.WriteRune(rune(b))
		}
	}
	return text.String()
}
