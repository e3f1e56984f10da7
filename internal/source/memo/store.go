package memo

import (
	"sync"
)

// Store keeps Maps from one run to the next, for a process that checks a root again and again. Its zero value
// is ready.
type Store struct {
	mu   sync.Mutex
	kept map[string]interface{ sweep() }
}

// KeepIn makes a new Map share its values with those that had the same name in earlier runs. A nil store keeps
// nothing. A value must follow from its key alone, and computing it must report nothing, since a later run does not.
func (m *Map[K, V]) KeepIn(store *Store, name string) {
	if store == nil {
		return
	}
	store.mu.Lock()
	defer store.mu.Unlock()
	if store.kept == nil {
		store.kept = map[string]interface{ sweep() }{}
	}
	if store.kept[name] == nil {
		store.kept[name] = new(Map[K, V])
	}
	m.kept = store.kept[name].(*Map[K, V]) //nolint:forcetypeassert // one name has one caller
}

// Sweep forgets all that was not asked for since the last sweep.
func (s *Store) Sweep() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.kept {
		kept.sweep()
	}
}

func (m *Map[K, V]) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	var asked *table[K, V]
	for c := range m.cells.Load().all {
		if c.asked.Swap(false) {
			asked = asked.with(c)
		}
	}
	m.cells.Store(asked)
}
