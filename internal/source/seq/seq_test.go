package seq

import (
	"slices"
	"testing"
)

func TestASetNeverChangesWhatItIncludes(t *testing.T) {
	for _, size := range []int{1, 2 * indexedFrom} {
		var all []int
		for i := range size + 1 {
			all = append(all, i)
		}
		var set Set[int]
		set.Include(all[:size])
		set.Include([]int{0, -1})
		if want := append(slices.Clone(all[:size]), -1); !slices.Equal(set.Items, want) || all[size] != size {
			t.Errorf("the set holds %v, want %v; what it was given is now %v", set.Items, want, all)
		}
	}
}
