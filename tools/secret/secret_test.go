package secret

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

const drawn = "Zq7Kx2Vb9Lm4Tn8Rw3Yc6Hd1Fg5Js0Pa"

func fresh() *Masker { return New(func() []byte { return []byte("key") }) }

var (
	keyLine = strings.Repeat("Bb7Qq2Ww9Ee4Rr8T", 4)
	// Each secret stands between « and ».
	shaped = []string{
		"«ghp_" + drawn + "b1C2», and more", "(«AKIA" + "QWERTZUIOPASDFGH»)", `{"t":"«glpat-` + drawn[:20] + `»"}`, "«sk-" + "0a1b2c3d4e5f60718293a4b5c6d7e8f9»",
		"«xoxb-" + "1234567890-1234567890123-" + drawn[:24] + "»", "«AIza" + drawn + "x1Y»", "«eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0NTY3ODkwIn0." + drawn + "»",
		"clientSecret: '«" + drawn + "»'", "aws_secret_access_key = «/" + drawn + "+x9/»", "Authorization: Bearer «" + drawn + "»", "tool --api-key «" + drawn + "»",
		"https://x.example/?access_token=«" + drawn + "»&page=2", "postgres://app:«s3cr3t!pw»@db/app",
		"Password for 'https://«" + drawn + "»@forge.example':", "https://«0a1b2c3d4e5f60718293a4b5c6d7e8f9a1b2c3d4»:x-oauth-basic@forge.example/a.git", "DB_PASSWORD=«Tr0ub4dor&3»", "datadog = \"«0a1b2c3d4e5f60718293a4b5c6d7e8f9a1b2c3d4»\"",
		"-----BEGIN RSA " + "PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n«" + keyLine + "»\n«Qq2W9Ee4Rr==»\n-----END RSA PRIVATE KEY-----\n" + keyLine,
		"+-----BEGIN " + "PRIVATE KEY-----\n+«" + keyLine + "»\n+-----END PRIVATE KEY-----", `"-----BEGIN ` + `PRIVATE KEY-----\n«` + keyLine + `»\n«Qq2W»\n-----END PRIVATE KEY-----\n"`,
	}
	plain = []string{
		"PORT=3000", "AUTH_ENABLED=true", "MAX_TOKENS=4096", "TOKEN_FILE=/run/secrets/token1", "API_KEY=your-api-key-here-1", "SECRET=${VAULT_SECRET_1}",
		"commit 0a1b2c3d4e5f60718293a4b5c6d7e8f9a1b2c3d4 Update sourcegraph", `"integrity": "sha512-` + drawn + drawn + `=="`, "golang.org/x/oauth2 v0.38.0 h1:" + drawn + "x1Y2z3A4b5C=",
		`checksum = "0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f60718293a4b5c6d7e8f9"`, "cache_key: 0a1b2c3d4e5f60718293a4b5c6d7e8f9", "id: 156edea9-9d8d-422f-b7ee-81a84594afbb",
		"privateKey = x509.ParsePKCS8PrivateKey(der)", "type PrivateKey = ed25519.PrivateKey", "if !s.ReadUint16LengthPrefixed(&x) {", "token := oauth2.StaticTokenSource(t)",
		"--- PASS: TestWithColons/127.0.0.1", "postgres://user:password@localhost:5432/db", "https://ContosoEngineering2024@dev.example/a",
		"docker://alpine:3.18.4-r1@sha256:0a1b", `header := "-----BEGIN PRIVATE KEY-----"` + "\nreturn header\n",
		"-----BEGIN CERTIFICATE-----\n" + keyLine + "\n-----END CERTIFICATE-----",
	}
)

// marked returns a sample as it is, and as it should be masked.
func marked(m *Masker, sample string) (text, want string) {
	for i, part := range strings.Split(strings.ReplaceAll(sample, "»", "«"), "«") {
		if text += part; i%2 == 1 {
			part = m.maskOf(part)
		}
		want += part
	}
	return text, want
}

func TestSecretsAreMaskedByShapeAndOrdinaryTextIsNot(t *testing.T) {
	m := fresh()
	for _, sample := range slices.Concat(shaped, plain) {
		text, want := marked(m, sample)
		if got := m.Mask(text); got != want || m.Mask(got) != got {
			t.Errorf("%q\ngives %q\nthen  %q", sample, got, m.Mask(got))
		}
	}
}

func TestTheValuesOfDotenvFilesAreLearnt(t *testing.T) {
	dir, m := t.TempDir(), fresh()
	sample := "\ufeffPORT=3000\r\nexport DB_PASSWORD = '«postgres»' # weak\r\nJWT_SECRET=\"«correct horse battery staple»\"\r\n# OLD_TOKEN=«old-1-token»\r\n" +
		"URL=mysql://app:«app»@db/app\r\nSTRIPE=«" + drawn + "»\r\nRELEASE=0a1b2c3d4e5f60718293a4b5c6d7e8f9a1b2c3d4\r\nSORT_KEY=created_at\r\nSMTP_PASS=\r\nAPP_KEY=\"«first-1-line»\r\n«" + keyLine + "»\"\r\n"
	text, want := marked(m, sample)
	os.MkdirAll(filepath.Join(dir, "apps", "web"), 0o777)
	os.WriteFile(filepath.Join(dir, "apps", "web", ".env.local"), []byte(text), 0o666)
	os.WriteFile(filepath.Join(dir, ".env.example"), []byte("API_TOKEN=shown-2-everyone"), 0o666)
	m.Watch(dir)
	m.Refresh()
	elsewhere, wantElsewhere := marked(m, "postgres app shown-2-everyone DB_PASSWORD=«postgres» DB_PASSWORD=postgresql x«"+drawn+"»x")
	if got := m.Mask(text + elsewhere); got != want+wantElsewhere {
		t.Errorf("got  %q\nwant %q", got, want+wantElsewhere)
	}
}

func drawText(t *rapid.T, m *Masker) string {
	m.Learn("known value 42!")
	pieces := rapid.SliceOfN(rapid.SampledFrom(slices.Concat(shaped, plain, []string{"known value 42!", "汉字", ""})), 0, 12).Draw(t, "pieces")
	text, _ := marked(m, strings.Join(pieces, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")))
	return text
}

func TestAStreamIsMaskedAsTheWholeIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := fresh()
		text := drawText(t, m)
		var out strings.Builder
		w := m.Writer(&out)
		for chunk := range slices.Chunk([]byte(text), rapid.IntRange(1, 90).Draw(t, "size")) {
			w.Write(chunk)
		}
		w.Close()
		read, _ := io.ReadAll(m.Reader(iotest.HalfReader(strings.NewReader(text))))
		if want := m.Mask(text); out.String() != want || string(read) != want {
			t.Fatalf("wrote %q\nread  %q\nwant  %q", out.String(), read, want)
		}
		if restored, unknown := m.Restore(out.String(), text); restored != text {
			t.Fatalf("restored %q, lacking %s", restored, unknown)
		}
	})
}

func TestAFlushShowsAPromptButNoSecret(t *testing.T) {
	m := fresh()
	m.Learn("known value 42!")
	for text, hidden := range map[string]string{"go on? known value 42! ok": "know", "token: " + drawn + " ok": drawn[minHeld-1:][:4]} {
		var out strings.Builder
		w := m.Writer(&out)
		for i := range len(text) {
			w.Write([]byte{text[i]})
			w.Flush()
		}
		if got := out.String(); strings.Contains(got, hidden) || !strings.HasPrefix(got, text[:7]) || !strings.HasSuffix(got, "] ok") {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestASecretIsFoundAnywhereInAnEndlessLine(t *testing.T) {
	m := fresh()
	text := strings.Repeat("words and ghp_"+drawn+"b1C2 ", 6000)
	if got, _ := io.ReadAll(m.Reader(strings.NewReader(text))); string(got) != m.Mask(text) || strings.Contains(string(got), "Zq7") {
		t.Error("the pieces were masked otherwise than the whole")
	}
}

func TestSecretVariablesAreWithheld(t *testing.T) {
	kept := []string{"PATH=/usr/bin:/bin", "PWD=/home/ada", "HOME=/var/tmp/accept-7ns5wo5f/home", "OLDPWD=/", "MAX_TOKENS=4096", "TOKENIZERS_PARALLELISM=false", "GOPRIVATE=corp.example", "XDG_SESSION_ID=c2", "GIT_AUTHOR_NAME=Ada",
		"GIT_CONFIG_KEY_0=http.extraHeader", "GITHUB_SHA=0a1b2c3d4e5f60718293a4b5c6d7e8f9a1b2c3d4", "SSH_KEY_PATH=/home/ada/.ssh/id", "REDIS_URL=redis://localhost:6379", "EMPTY_TOKEN=", "DEPLOY_TOKEN=named"}
	withheld := []string{"GH_TOKEN=x", "MYSQL_PWD=root", "DB_PASSWORD=1234", "npm_config__authToken=x", "OPENAI_API_KEY=x", "SENTRY_DSN=https://0a1b2c3d4e5f6071@x.example/1",
		"DB=postgres://a:b@db/", "X=ghp_" + drawn + "b1C2", "UV_INDEX_OWN_PASSWORD=x", "BW_SESSION=" + drawn}
	trimmed := []string{"GOPROXY=https://me:pw@proxy.example,direct", "GIT_CONFIG_VALUE_0=Authorization: Basic eDp5", "MAVEN_OPTS=-Xmx1g -Drepo.password=pw"}
	want := append(slices.Clone(kept), "GOPROXY=https://proxy.example,direct", "GIT_CONFIG_VALUE_0=Authorization: ", "MAVEN_OPTS=-Xmx1g -Drepo.password=")
	if got := fresh().Withhold(slices.Concat(kept, withheld, trimmed), []string{"DEPLOY_*"}); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func BenchmarkMask(b *testing.B) {
	code, _ := os.ReadFile("value.go")
	m := fresh()
	m.Learn(drawn)
	for name, text := range map[string]string{"code": string(code), "lock": strings.Repeat(`"integrity": "sha512-`+drawn+"EyJ/sk+"+drawn+"==\",\n", 50)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Mask(text)
			}
		})
	}
}
