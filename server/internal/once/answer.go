package once

import "net/http"

// answer is what a request got. It has no Status from when the handler starts until it ends.
type answer struct {
	// Request is the request's fingerprint, or nil if a recall came first.
	Request []byte      `json:"request,omitempty"`
	Status  int         `json:"status,omitempty"`
	Header  http.Header `json:"header,omitempty"`
	Body    []byte      `json:"body,omitempty"`
}

// recorder copies an answer on its way to the client.
type recorder struct {
	http.ResponseWriter
	answer answer
}

func record(w http.ResponseWriter, r *http.Request, h http.Handler) answer {
	copied := &recorder{ResponseWriter: w}
	h.ServeHTTP(copied, r)
	copied.WriteHeader(http.StatusOK)
	return copied.answer
}

func (r *recorder) WriteHeader(status int) {
	if r.answer.Status == 0 {
		r.answer.Status, r.answer.Header = status, r.Header().Clone()
		r.ResponseWriter.WriteHeader(status)
	}
}

// Write never fails: the copy must be whole above all when the client has gone.
func (r *recorder) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	r.answer.Body = append(r.answer.Body, p...)
	r.ResponseWriter.Write(p)
	return len(p), nil
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
