// Package parallel spreads independent work over the cores, keeping results in order.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// Map applies work to every item. A panic in work is raised again in the caller, who can recover it.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var next atomic.Int64
	var failure atomic.Pointer[string]
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				results[i] = work(items[i])
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
	return results
}

// MapLargestFirst is Map for work of very different sizes. It starts with the largest, so that no core is left
// alone with it at the end.
func MapLargestFirst[In, Out any](items []In, size func(In) int, work func(In) Out) []Out {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return size(items[b]) - size(items[a]) })
	results := make([]Out, len(items))
	for i, result := range Map(order, func(i int) Out { return work(items[i]) }) {
		results[order[i]] = result
	}
	return results
}

// Ahead does jobs in order on all cores but one, for as long as stop is not called. It is for work that
// only fills a cache, so a panic merely ends it: whoever needs that result meets the panic again.
func Ahead(jobs []func()) (stop func()) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, len(jobs)) {
		workers.Go(func() {
			defer func() { _ = recover() }()
			for i := int(next.Add(1)) - 1; i < len(jobs); i = int(next.Add(1)) - 1 {
				jobs[i]()
			}
		})
	}
	return func() {
		next.Store(int64(len(jobs)))
		workers.Wait()
	}
}
