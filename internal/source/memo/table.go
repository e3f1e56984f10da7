package memo

import (
	"hash/maphash"
	"sync/atomic"
)

var seed = maphash.MakeSeed()

type cell[K comparable, V any] struct {
	key   K
	hash  uint32
	asked atomic.Bool // since the last sweep
	Once[V]
}

// table is a hash table that may be read while one writer adds to it. A lock around a plain map has the cores
// wait on each other, and sync.Map allocates for each key besides. A nil table is empty.
type table[K comparable, V any] struct {
	slots []atomic.Pointer[cell[K, V]] // a power of two, at most half full
	count int
}

func (t *table[K, V]) find(key K, hash uint32) *cell[K, V] {
	for i := int(hash >> 1); t != nil; i++ {
		if c := t.slots[i&(len(t.slots)-1)].Load(); c == nil || c.hash == hash && c.key == key {
			return c
		}
	}
	return nil
}

// with adds a cell, and returns the table or a larger copy of it.
func (t *table[K, V]) with(added *cell[K, V]) *table[K, V] {
	if t == nil {
		t = &table[K, V]{slots: make([]atomic.Pointer[cell[K, V]], 8)}
	} else if 2*t.count == len(t.slots) {
		larger := &table[K, V]{slots: make([]atomic.Pointer[cell[K, V]], 2*len(t.slots))}
		for c := range t.all {
			larger.with(c)
		}
		t = larger
	}
	t.count++
	for i := int(added.hash >> 1); !t.slots[i&(len(t.slots)-1)].CompareAndSwap(nil, added); {
		i++
	}
	return t
}

func (t *table[K, V]) all(yield func(*cell[K, V]) bool) {
	for i := 0; t != nil && i < len(t.slots); i++ {
		if c := t.slots[i].Load(); c != nil && !yield(c) {
			return
		}
	}
}
