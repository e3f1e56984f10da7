package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// freeHeap is how far the heap may grow with no regard to what is live. Most runs end below it.
	freeHeap = 39 << 20
	// Beyond that, it grows between collections by growthPercent of what is live above smallHeap. That keeps
	// kubespray under 80 MiB, and leaves larger heaps the room that saves them time.
	growthPercent = 75
	smallHeap     = 24 << 20
	// runtimeMinimum is the runtime's own smallest goal, which it scales by the percentage too.
	runtimeMinimum = 4 << 20
)

// editorGCPercent lets a whole check pass with no collection. The language server collects between checks.
const editorGCPercent = 400

// servesEditor is set once the process is a language server.
var servesEditor atomic.Bool

// paceCollector sets the pace of garbage collection, unless the user has.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		setPace()
	}
}

// setPace runs again after each collection.
func setPace() {
	if servesEditor.Load() {
		debug.SetGCPercent(editorGCPercent)
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), runtimeMinimum)
	debug.SetGCPercent(int(max(100*(freeHeap-live), growthPercent*(live-smallHeap)) / live))
	// A cleanup would run only once the whole heap is swept, and the old pace would hold until then.
	runtime.SetFinalizer(new(*int), func(**int) { setPace() })
}
