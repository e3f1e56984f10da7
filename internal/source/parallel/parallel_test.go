package parallel

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestMapKeepsOrder(t *testing.T) {
	for _, count := range []int{0, 1, 1000} {
		items, want := make([]int, count), make([]int, count)
		for i := range items {
			items[i], want[i] = i, -i
		}
		if got := Map(items, func(n int) int { return -n }); !slices.Equal(got, want) {
			t.Errorf("%d items: got %v", count, got)
		}
	}
}

func TestMapPassesOnAPanic(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "divide by zero") || !strings.Contains(cause, "parallel_test.go") {
			t.Errorf("the cause or its stack is lost: %s", cause)
		}
	}()
	Map([]int{2, 1, 0}, func(n int) int { return 1 / n })
}

func TestTheLargestStartsFirstAndResultsKeepTheirOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var started []string
	words := []string{"b", "ccc", "a", "dd"}
	results := MapLargestFirst(words, func(word string) int { return len(word) }, func(word string) string {
		started = append(started, word)
		return word
	})
	if want := []string{"ccc", "dd", "b", "a"}; !slices.Equal(started, want) || !slices.Equal(results, words) {
		t.Errorf("started %q, want %q; results %q", started, want, results)
	}
}
