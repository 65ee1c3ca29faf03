package observe

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"
)

// Sample is one line of a metric. Labels is empty, or like `{code="200"}`.
type Sample struct {
	Labels string
	Value  float64
}

// Labelled is a Sample with one label.
func Labelled[V ~string](label string, value V, count int) Sample {
	return Sample{fmt.Sprintf("{%s=%q}", label, value), float64(count)}
}

// Write writes a metric. As is the custom, a name that ends in _total is a counter's.
func Write(w io.Writer, name, help string, samples ...Sample) {
	kind := "gauge"
	if strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	for _, s := range samples {
		fmt.Fprintf(w, "%s%s %g\n", name, s.Labels, s.Value)
	}
}

// WriteMetrics writes the counts of requests and the figures of the Go runtime.
func (o *Requests) WriteMetrics(w io.Writer) {
	o.mu.Lock()
	counts := maps.Clone(o.counts)
	o.mu.Unlock()

	var requests, seconds []Sample
	byRoute := func(a, b series) int { return cmp.Or(cmp.Compare(a.route, b.route), a.code-b.code) }
	for _, s := range slices.SortedFunc(maps.Keys(counts), byRoute) {
		labels := fmt.Sprintf(`{route=%q,code="%d"}`, s.route, s.code)
		requests = append(requests, Sample{labels, float64(counts[s].requests)})
		seconds = append(seconds, Sample{labels, counts[s].time.Seconds()})
	}
	Write(w, "reasonix_http_requests_total", "Requests answered.", requests...)
	Write(w, "reasonix_http_request_seconds_total", "Time spent on requests.", seconds...)
	Write(w, "reasonix_http_requests_in_flight", "Requests in progress, sockets included.", Sample{Value: float64(o.inFlight.Load())})
	Write(w, "reasonix_sockets", "Open WebSockets.", Sample{Value: float64(o.sockets.Load())})

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	Write(w, "go_goroutines", "Goroutines that exist.", Sample{Value: float64(runtime.NumGoroutine())})
	Write(w, "go_memstats_heap_alloc_bytes", "Heap in use.", Sample{Value: float64(memory.HeapAlloc)})
	Write(w, "go_memstats_sys_bytes", "Memory obtained from the system.", Sample{Value: float64(memory.Sys)})
}
