// Package reply writes the JSON that the server answers with, errors included,
// and reads the JSON that it is sent.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"unicode/utf8"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// Problem is an error that knows its HTTP status.
type Problem struct {
	Status int
	// Code is for programs to branch on.
	Code string
	// Cause is for people, and names the remedy where there is one.
	Cause phrase.Phrase
}

func (p *Problem) Error() string { return p.Cause.String() }

// Phrase makes the error a phrase.Speaker.
func (p *Problem) Phrase() phrase.Phrase { return p.Cause }

// Blocked is the Problem of a message that a hook refused.
func Blocked(reason string) *Problem {
	return &Problem{http.StatusUnprocessableEntity, "blocked", phrase.Verbatim(reason)}
}

// TooLarge is the Problem of a body past the limit, in bytes.
func TooLarge(limit int64) *Problem {
	size := fmt.Sprintf("%d KB", limit>>10)
	if limit >= 1<<20 {
		size = fmt.Sprintf("%d MB", limit>>20)
	}
	return &Problem{http.StatusRequestEntityTooLarge, "too_large",
		phrase.New("the request is larger than %s; send less, or put the text in a file in the workspace", size)}
}

// JSON answers with a value.
func JSON(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		Error(w, err)
		return
	}
	body = append(body, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	w.Write(body)
}

// OK answers 200 with a value unless there is an error, which it returns.
func OK(w http.ResponseWriter, value any, err error) error {
	if err == nil {
		JSON(w, http.StatusOK, value)
	}
	return err
}

// List answers with an object that holds a list, never null, under a name.
func List[T any](w http.ResponseWriter, name string, list []T) error {
	return OK(w, map[string][]T{name: append([]T{}, list...)}, nil)
}

// Done answers 204 unless there is an error, which it returns.
func Done(w http.ResponseWriter, err error) error {
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// Error answers with the status and cause of err.
func Error(w http.ResponseWriter, err error) {
	p := ProblemOf(err)
	JSON(w, p.Status, struct {
		Code  string `json:"code"`
		Error string `json:"error"`
		// Phrase lets a server that has attached this one translate.
		Phrase phrase.Phrase `json:"phrase,omitzero"`
		unkept
	}{p.Code, p.Error(), p.Cause.Keyed(), unkeptOf(err)})
}

// Handler is a handler that leaves its failure for Error to answer.
type Handler func(w http.ResponseWriter, r *http.Request) error

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		Error(w, err)
	}
}

// Decode reads a request's JSON object. An empty body counts as {}.
func Decode[T any](r *http.Request, into *T) error {
	body, err := io.ReadAll(r.Body)
	switch {
	case err != nil:
		return Unreadable(err)
	case len(body) == 0:
		return nil
	case !utf8.Valid(body):
		// encoding/json would replace the bad bytes, and so change a message unseen.
		return refusal.Invalid.Errorf("the body is not UTF-8")
	}
	err = json.Unmarshal(body, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return refusal.Invalid.Errorf("the body must be a JSON object, not a JSON %s", wrong.Value)
		}
		return refusal.Invalid.Errorf("the field %q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return refusal.Invalid.Errorf("the body is not JSON: %v", err)
	}
	return nil
}

// Taking makes a handler on some subject of one that also takes the request's JSON object.
func Taking[Subject, Body any](h func(http.ResponseWriter, *http.Request, Subject, Body) error) func(http.ResponseWriter, *http.Request, Subject) error {
	return func(w http.ResponseWriter, r *http.Request, subject Subject) error {
		var body Body
		if err := Decode(r, &body); err != nil {
			return err
		}
		return h(w, r, subject, body)
	}
}

// Unreadable explains a body that failed to arrive with err.
func Unreadable(err error) error {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(large.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &Problem{http.StatusRequestTimeout, "timeout", phrase.New("the body took too long to arrive")}
	}
	return refusal.Invalid.Errorf("the body could not be read: %v", err)
}
