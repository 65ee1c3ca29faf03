package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"reasonix/providers"
	"reasonix/providers/phrase"
)

// invalidRequest is a refusal that leaving out an option may cure.
type invalidRequest struct {
	error
	said string
}

func (r *invalidRequest) Unwrap() error { return r.error }

// fail words every error alike: who, what happened, and what to do.
func (e *Endpoint) fail(fault providers.Fault, cause, remedy phrase.Phrase) *providers.Error {
	address := shown(cmp.Or(e.root.Load(), e.roots[0]))
	name := phrase.Verbatim(e.cfg.Name)
	if name.IsZero() {
		name = phrase.New("The provider")
	}
	return &providers.Error{Fault: fault, Says: phrase.New("%s at %s %s. %s", name, address, cause, remedy)}
}

// lastWords is quote for the end of a cause, which gets a full stop of its own.
func (e *Endpoint) lastWords(said string) string { return strings.TrimRight(e.quote(said), ". ") }

// quote makes a server's words safe to show: short, on one line, and without
// the secrets that some servers echo.
func (e *Endpoint) quote(said string) string {
	hide := func(secret string) {
		// Shorter values are placeholders, and would match ordinary words.
		if len(secret) >= 8 {
			said = strings.ReplaceAll(said, secret, "[hidden]")
		}
	}
	hide(e.cfg.APIKey)
	for _, value := range e.cfg.Headers {
		hide(strings.TrimPrefix(value, "Bearer "))
	}
	words := strings.FieldsFunc(said, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > 500 {
		line = append(line[:500], '…')
	}
	return string(line)
}

// refusal explains a response that is not a success, and closes it.
func (e *Endpoint) refusal(resp *http.Response, tools []providers.ToolSchema) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
	resp.Body.Close()
	if to, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		return e.fail(providers.FaultRequest, phrase.New("redirects to %s", e.lastWords(shown(to))),
			phrase.New("The key is not sent there; if you trust that address, put it in base_url."))
	}
	c := complaint{status: resp.StatusCode, wait: retryAfter(resp.Header), page: strings.HasPrefix(strings.TrimSpace(string(body)), "<")}
	if c.read(body); c.said == "" && !c.page {
		c.said = string(body)
	}
	err := e.explain(c)
	err.RetryAfter = c.wait
	switch {
	case err.Fault == providers.FaultSchema:
		err.Tool = c.tool(tools)
	case err.Fault == providers.FaultOverflow && (replyPattern(c.said) > 0 || mentions(c.words(), limitWords...)):
		// The prompt may fit, if less is set aside for the reply.
		return &invalidRequest{err, knownLimit}
	case err.Fault == providers.FaultRequest && (c.status == 400 || c.status == 422 || c.status == 500):
		return &invalidRequest{err, c.words()}
	}
	return err
}

// reported explains a failure that came inside a 200.
func (e *Endpoint) reported(event []byte) error {
	var c complaint
	c.read(event)
	c.said = cmp.Or(c.said, string(event))
	return e.explain(c)
}

func (e *Endpoint) explain(c complaint) *providers.Error {
	detail := ""
	if c.status != 0 {
		detail = fmt.Sprintf(" (HTTP %d)", c.status)
	}
	if said := e.lastWords(cmp.Or(c.said, http.StatusText(c.status))); said != "" {
		detail += ": " + said
	}
	fault := c.fault()
	cause, remedy := e.advice(fault, c)
	err := e.fail(fault, phrase.Join("", cause, phrase.Verbatim(detail)), remedy)
	if fault == providers.FaultOverflow {
		err.Window, err.Prompt = c.sizes()
	}
	return err
}

func (e *Endpoint) advice(fault providers.Fault, c complaint) (cause, remedy phrase.Phrase) {
	switch {
	case fault == providers.FaultAuth && e.cfg.APIKey == "":
		return phrase.New("needs an API key"), e.keyRemedy()
	case fault == providers.FaultAuth:
		return phrase.New("refused the API key"), e.keyRemedy()
	case fault == providers.FaultBalance:
		return phrase.New("says that the account is out of credit or has used up its allowance"), phrase.New("Top it up, wait until the allowance renews, or pick another model.")
	case fault == providers.FaultRateLimit:
		return phrase.New("is limiting requests"), phrase.New("Wait a little and try again.")
	case fault == providers.FaultServer:
		return phrase.New("failed or is overloaded"), phrase.New("Try again shortly, or pick another model.")
	case fault == providers.FaultOverflow:
		return phrase.New("says that the conversation is too long"), phrase.New("Check this model's context_window.")
	case fault == providers.FaultBlind, fault == providers.FaultImage:
		return phrase.New("refused an image"), phrase.New("Pick a model that takes images, or turn vision off for this one.")
	case fault == providers.FaultSize:
		return phrase.New("says that the request is too large"), phrase.New("Raise the limit on a request's size at the server or its proxy, or pick another model.")
	case fault == providers.FaultSchema:
		return phrase.New("refused the schema of a tool"), phrase.New("Turn that tool off and send /reload, or pick another model.")
	case fault == providers.FaultContent:
		return phrase.New("has a content filter that refused the conversation"), phrase.New("Reword the message or the project's instructions, or pick another model.")
	case mentions(c.words(), toolWords...):
		return phrase.New("cannot have this model call tools"), phrase.New("Turn tool calling on at the server, or pick a model that has it.")
	case c.status == http.StatusForbidden:
		return phrase.New("answered with a firewall's page"), phrase.New("Check that the service is open to your network, and try again.")
	case c.status == http.StatusNotFound, c.status == http.StatusMethodNotAllowed:
		return phrase.New("has no such route or model"), phrase.New("Check base_url, kind and the model's name (%q).", e.cfg.Model)
	}
	return phrase.New("refused the request"), phrase.New("Check the settings of the model %q, or pick another.", e.cfg.Model)
}

func (e *Endpoint) keyRemedy() phrase.Phrase {
	if e.cfg.KeyEnv == "" {
		return phrase.New("Run `reasonix setup`, or name the key's variable in api_key_env.")
	}
	return phrase.New("Put a valid key in %s, or run `reasonix setup`.", e.cfg.KeyEnv)
}

func (e *Endpoint) notAnAPI() error {
	return e.fail(providers.FaultRequest, phrase.New("does not answer like a model's API"), phrase.New("Check base_url; it usually ends in /v1."))
}

// unreachable explains a request that got no response.
func (e *Endpoint) unreachable(ctx context.Context, req *http.Request, err error) error {
	op, isOp := errors.AsType[*net.OpError](err)
	dropped := isOp && (op.Op == "read" || op.Op == "write" || op.Op == "readfrom") || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, net.ErrClosed) || mentions(err.Error(), "server closed idle connection", "http2:", "stream error")
	if ctx.Err() != nil || dropped {
		return e.broken(ctx, err)
	}
	remedy := phrase.New("Check base_url and the network, and that the server is running.")
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		remedy = phrase.New("Check base_url, or name the certificate's authority in SSL_CERT_FILE.")
	} else if proxy, _ := http.ProxyFromEnvironment(req); proxy != nil {
		remedy = phrase.New("Check base_url and the proxy %s, which HTTPS_PROXY or HTTP_PROXY names.", shown(proxy))
	}
	return e.fail(providers.FaultAddress, phrase.New("cannot be reached: %s", e.lastWords(err.Error())), remedy)
}

// broken explains a response that stopped short.
func (e *Endpoint) broken(ctx context.Context, err error) error {
	switch {
	case context.Cause(ctx) == errSilent:
		return e.fail(providers.FaultStream, phrase.New("stayed silent for too long"), phrase.New("Try again, or pick another model."))
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return e.fail(providers.FaultStream, phrase.New("broke off before the reply was complete (%s)", e.quote(err.Error())), phrase.New("Try again."))
}

// retryAfter reads the wait that a server asks for. A date is measured against
// the server's own clock, which may differ from ours.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	seconds, _ := strconv.ParseFloat(value, 64)
	if millis, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		seconds = millis / 1000
	} else if until, err := http.ParseTime(value); err == nil {
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		seconds = until.Sub(now).Seconds()
	}
	if seconds > 0 {
		return time.Duration(min(seconds, 24*60*60) * float64(time.Second))
	}
	return 0
}
