package mcp

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	ossignal "os/signal"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"
)

// TestMain lets the test binary stand in for other programs.
func TestMain(m *testing.M) {
	switch role := os.Getenv("STUB_ROLE"); role {
	case "":
		goleak.VerifyTestMain(m)
	case "mute":
		io.Copy(io.Discard, os.Stdin)
	case "broken":
		fmt.Fprintln(os.Stderr, "DATABASE_URL is not set")
		os.Exit(3)
	case "launcher", "stubborn":
		beStubborn(role == "launcher")
	case "host":
		dir := os.Getenv("STUB_DIR")
		NewManager(Options{Home: dir, Workspace: dir}).Sync([]Server{stub("launcher")})
		io.Copy(io.Discard, os.Stdin)
	case "helper":
		token, _ := os.ReadFile("token")
		fmt.Printf(`{"Authorization": "Bearer %s%s"}`, token, os.Getenv("PROVIDER_KEY"))
	default:
		serveByHand()
	}
}

func stub(role string) Server {
	self, _ := os.Executable()
	return Server{Name: "stub", Type: "stdio", Command: self, Env: map[string]string{"STUB_ROLE": role, "GORACE": "atexit_sleep_ms=0"}}
}

// beStubborn ignores its input and SIGTERM, and holds a connection to the test
// for as long as it lives. A launcher starts another such process, as npx would.
func beStubborn(launch bool) {
	ossignal.Ignore(syscall.SIGTERM)
	if launch {
		cmd := exec.Command(os.Args[0])
		cmd.Env = append(os.Environ(), "STUB_ROLE=stubborn")
		cmd.Start()
	}
	if conn, err := net.Dial("tcp", os.Getenv("STUB_WITNESS")); err == nil {
		io.Copy(io.Discard, conn)
	}
}

// serveByHand has the habits of servers written without an SDK: it prints a
// banner, speaks the oldest protocol, and dies of a method that it does not know.
func serveByHand() {
	fmt.Println("Stub server running\r\n{\"level\":\"info\"}")
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		var message struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Cursor, Name string
				Arguments    struct{ Who string }
			}
		}
		if json.Unmarshal(lines.Bytes(), &message); message.ID == nil {
			continue
		}
		text := func(s string) string { return fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, s) }
		var result string
		switch p := message.Params; strings.TrimSpace(message.Method + " " + cmp.Or(p.Cursor, p.Name)) {
		case "initialize":
			result = `{"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"stub"}}`
		case "tools/list":
			result = `{"tools":[{"name":"greet"},{"name":"env"},{"name":"pid"},{"name":"crash"},{"name":"deafen"}],"nextCursor":"2"}`
		case "tools/list 2":
			result = `{"tools":[{"name":"greet"},{"name":"odd.name/` + strings.Repeat("x", 70) + `","inputSchema":{"type":"object"}}]}`
		case "tools/call greet", "tools/call odd.name/" + strings.Repeat("x", 70):
			result = text("Hello, " + p.Arguments.Who)
		case "tools/call env":
			result = text(strings.Join(os.Environ(), " "))
		case "tools/call pid":
			result = text(fmt.Sprint(os.Getpid()))
		case "tools/call deafen":
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", message.ID, text("no longer reading"))
			interrupted := make(chan os.Signal, 1)
			ossignal.Notify(interrupted, os.Interrupt)
			<-interrupted
		default:
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(7)
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\r\n", message.ID, result)
	}
}
