package automation

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

var base64url = base64.RawURLEncoding

// pushService plays a push service and the browser behind it, from RFC 8291 and 8292.
type pushService struct {
	*httptest.Server
	t      *testing.T
	key    *ecdh.PrivateKey
	secret []byte
	pushes chan push
}

// push is a message as decrypted, with the key that signed for it.
type push struct{ plain, sender string }

func newPushService(w *world) *pushService {
	p := &pushService{t: w.t, secret: []byte(rand.Text()[:16]), pushes: make(chan push, 100)}
	p.key, _ = ecdh.P256().GenerateKey(rand.Reader)
	p.Server = httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path == "/dead" {
			out.WriteHeader(http.StatusGone)
			return
		}
		if r.Header.Get("TTL") == "" || r.Header.Get("Content-Encoding") != "aes128gcm" || len(body) > 4096 {
			p.t.Errorf("%d bytes came with %v", len(body), r.Header)
		}
		p.pushes <- push{p.decrypt(body), p.verify(r.Header.Get("Authorization"))}
		out.WriteHeader(http.StatusCreated)
	}))
	w.t.Cleanup(p.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})
	w.Env = append(w.Env, "SSL_CERT_FILE="+w.Write(filepath.Join(w.Root, "push.pem"), string(certificate)))
	return p
}

func (p *pushService) subscription(path string) string {
	return `{"endpoint":"` + p.URL + path + `","keys":{"p256dh":"` + base64url.EncodeToString(p.key.PublicKey().Bytes()) + `","auth":"` + base64url.EncodeToString(p.secret) + `"}}`
}

func (p *pushService) decrypt(body []byte) string {
	salt, theirs, sealed := body[:16], body[21:21+body[20]], body[21+body[20]:]
	public, _ := ecdh.P256().NewPublicKey(theirs)
	shared, _ := p.key.ECDH(public)
	material, _ := hkdf.Key(sha256.New, shared, p.secret, "WebPush: info\x00"+string(p.key.PublicKey().Bytes())+string(theirs), 32)
	key, _ := hkdf.Key(sha256.New, material, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, _ := hkdf.Key(sha256.New, material, salt, "Content-Encoding: nonce\x00", 12)
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	padded, err := gcm.Open(nil, nonce, sealed, nil)
	plain, isLast := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if err != nil || !isLast {
		p.t.Errorf("the push cannot be decrypted: %v", err)
	}
	return string(plain)
}

func (p *pushService) verify(authorization string) (sender string) {
	token, sender, _ := strings.Cut(strings.TrimPrefix(authorization, "vapid t="), ", k=")
	parts := strings.Split(token, ".")
	point, _ := base64url.DecodeString(sender)
	claims, _ := base64url.DecodeString(parts[1])
	signature, _ := base64url.DecodeString(parts[2])
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), point)
	sum := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	if err != nil || !ecdsa.Verify(key, sum[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) || !strings.Contains(string(claims), `"`+p.URL+`"`) {
		p.t.Errorf("the push is not signed for this service: %s", claims)
	}
	return sender
}

// expect waits for the next push, which must hold these and nothing else.
func (p *pushService) expect(title, body, conversation string) push {
	p.t.Helper()
	got := rig.Await(p.t, p.pushes, "the push "+body)
	if want, _ := json.Marshal(struct {
		Title string `json:"title"`
		Body  string `json:"body"`
		URL   string `json:"url"`
	}{title, body, "s/" + conversation}); got.plain != string(want) {
		p.t.Fatalf("pushed %s, want %s", got.plain, want)
	}
	return got
}

func TestWhatIsPushedAndWhatIsNot(t *testing.T) {
	w := newWorld(t, needsApproval(), scripted.Text("Written."), scripted.Text("Seen."), scripted.Reply{Status: 401, Text: "No."})
	p, s := newPushService(w), w.Serve()
	const subscriptions = "/api/v1/push/subscriptions"
	key := rig.JSON[struct{ Key string }](s.Client, "GET", "/api/v1/push/key", nil).Key
	w.expect(s.Do("POST", subscriptions, strings.Replace(p.subscription("/"), "https", "http", 1)), 400, "https")
	w.expect(s.Do("POST", subscriptions, strings.Replace(p.subscription("/"), `"auth":"`, `"auth":"AAAA`, 1)), 400, "16 bytes")
	for _, path := range []string{"/phone", "/phone", "/dead"} {
		s.Must("POST", subscriptions, p.subscription(path))
	}
	c := s.Create(rig.Settings{Preset: "read-only"})
	c.Send("My password is hunter2.")
	p.expect("ws", "Needs you", c.ID)
	s.Stderr.Await("a push subscription has ended")
	if stored := w.Read(filepath.Join(w.Home, "serve", "push.json")); strings.Contains(stored, "/dead") {
		t.Errorf("the dead subscription is still there: %s", stored)
	}

	s.Kill()
	s = w.Serve()
	if again := p.expect("ws", "Needs you", c.ID); again.sender != key {
		t.Errorf("signed by %s, not %s", again.sender, key)
	}
	c = s.Session(c.ID)
	c.Answer(c.Pending(), event.Once, "")
	p.expect("ws", "The turn has ended", c.ID)

	// The next push is about the other conversation, so there was none about this one.
	s.Must("POST", "/ui/s/"+c.ID+"/looking?tab=1&looking=true", nil)
	c.Turn("Again.")
	s.Must("POST", "/ui/s/"+c.ID+"/looking?tab=1&looking=true", nil)
	other := s.Create(rig.Settings{})
	other.Turn("Fail.")
	p.expect("ws", "The turn failed", other.ID)

	w.add(s, nil).call(s, nil)
	p.expect("Triage", "The automation has finished", w.told(automation.Done).Conversation)

	s.Do("POST", "/logout?all=1", nil)
	if stored := w.Read(filepath.Join(w.Home, "serve", "push.json")); strings.Contains(stored, "/phone") {
		t.Errorf("a subscription outlasts the end of all logins: %s", stored)
	}
}

func TestTheSwitchSubscribesAndTheWorkerShowsAPush(t *testing.T) {
	w := newWorld(t)
	p, s := newPushService(w), w.Serve("--base-path", "/agent")
	seen, unseen := s.Create(rig.Settings{}), s.Create(rig.Settings{})
	tab := browser.OpenNotified(t, s.URL+"/s/"+seen.ID+"#token="+rig.Token)
	tab.Live()
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh; path=/agent"`)
	tab.Reload()
	tab.UsePushService(p.subscription("/tablet"))
	toggle := func(toast string) {
		t.Helper()
		tab.Click("[popovertarget=more-menu]", "")
		tab.Audit("switch")
		tab.Click("#notify", "")
		tab.Toasted(toast)
	}
	toggle("页面关闭时也会")
	tab.Until(`performance.getEntriesByType("resource").some(({ name }) => name.includes("looking=true"))`)

	seen.Turn("One.")
	unseen.Turn("Two.")
	pushed := rig.Await(t, p.pushes, "a push").plain
	if !strings.Contains(pushed, unseen.ID) {
		t.Fatalf("pushed %s", pushed)
	}
	if shown := tab.Push(pushed); !strings.HasPrefix(shown, "ws: ") || !strings.Contains(shown, "结束") || !strings.HasSuffix(shown, " /agent/s/"+unseen.ID) {
		t.Errorf("the notification is %q", shown)
	}
	toggle("通知已关闭")
	if stored := w.Read(filepath.Join(w.Home, "serve", "push.json")); strings.Contains(stored, "/tablet") {
		t.Errorf("the subscription outlasts the switch: %s", stored)
	}
}
