// Package memo remembers the results of work that several callers may ask for.
package memo

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// Map computes each key's value once. Its zero value is ready, and it is safe for concurrent use.
type Map[K comparable, V any] struct {
	mu    sync.Mutex // for changes; a key that is there is found without it
	cells atomic.Pointer[table[K, V]]
	kept  *Map[K, V] // holds the cells in its place; see KeepIn
}

// Once is a Map with one key.
type Once[V any] struct {
	done  atomic.Bool
	mu    sync.Mutex
	value V
}

// Get returns the value, which the first caller computes.
func (o *Once[V]) Get(compute func() V) V {
	if !o.done.Load() {
		o.fill(compute)
	}
	return o.value
}

// Get returns the value of a key. Only callers of the same key wait for compute, which may ask for other
// keys. If it panics, the next caller computes again.
func (m *Map[K, V]) Get(key K, compute func() V) V { return m.cell(key).Get(compute) }

// Held returns the value of a key, or the zero value unless Get has given it one.
func (m *Map[K, V]) Held(key K) (held V) {
	if c := m.cell(key); c.done.Load() {
		return c.value
	}
	return held
}

// Values returns all that Get has given, in no order.
func (m *Map[K, V]) Values() []V {
	var values []V
	for c := range m.cells.Load().all {
		if c.done.Load() {
			values = append(values, c.value)
		}
	}
	return values
}

func (m *Map[K, V]) cell(key K) *cell[K, V] {
	if m.kept != nil {
		c := m.kept.cell(key)
		if !c.asked.Load() {
			c.asked.Store(true)
		}
		return c
	}
	hash := uint32(maphash.Comparable(seed, key))
	if c := m.cells.Load().find(key, hash); c != nil {
		return c
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	c := m.cells.Load().find(key, hash)
	if c == nil {
		c = &cell[K, V]{key: key, hash: hash}
		m.cells.Store(m.cells.Load().with(c))
	}
	return c
}

func (o *Once[V]) fill(compute func() V) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done.Load() {
		o.value = compute()
		o.done.Store(true)
	}
}
