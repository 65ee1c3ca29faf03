package observe

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
)

// Sample is one line of a metric. Labels is empty, or like `{code="200"}`.
type Sample struct {
	Labels string
	Value  float64
}

// Gauge writes a metric that goes up and down.
func Gauge(w io.Writer, name, help string, samples ...Sample) {
	write(w, "gauge", name, help, samples)
}

// Counter writes a metric that only goes up.
func Counter(w io.Writer, name, help string, samples ...Sample) {
	write(w, "counter", name, help, samples)
}

// Labelled is a Sample with one label.
func Labelled[V ~string](label string, value V, count int) Sample {
	return Sample{fmt.Sprintf("{%s=%q}", label, value), float64(count)}
}

func write(w io.Writer, kind, name, help string, samples []Sample) {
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
	Counter(w, "reasonix_http_requests_total", "Requests answered.", requests...)
	Counter(w, "reasonix_http_request_seconds_total", "Time spent on requests.", seconds...)
	Gauge(w, "reasonix_http_requests_in_flight", "Requests in progress, sockets included.", Sample{Value: float64(o.inFlight.Load())})
	Gauge(w, "reasonix_sockets", "Open WebSockets.", Sample{Value: float64(o.sockets.Load())})

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	Gauge(w, "go_goroutines", "Goroutines that exist.", Sample{Value: float64(runtime.NumGoroutine())})
	Gauge(w, "go_memstats_heap_alloc_bytes", "Heap in use.", Sample{Value: float64(memory.HeapAlloc)})
	Gauge(w, "go_memstats_sys_bytes", "Memory obtained from the system.", Sample{Value: float64(memory.Sys)})
}
