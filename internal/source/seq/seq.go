// Package seq holds the few operations on sequences that the standard library lacks.
package seq

import "slices"

// Set is a set that keeps the order in which its members came. The zero Set is empty.
type Set[T comparable] struct {
	Items []T
	has   map[T]bool
}

// indexedFrom is the size from which a set is searched through a map. Most never reach it.
const indexedFrom = 16

// Include is Add for items that are distinct and never change, so that an empty set need not copy them.
func (s *Set[T]) Include(distinct []T) {
	if len(s.Items) == 0 {
		s.Items = slices.Clip(distinct)
	} else {
		s.Add(distinct...)
	}
}

// Add adds the items that are not members yet.
func (s *Set[T]) Add(items ...T) {
	for _, item := range items {
		if s.has == nil && len(s.Items) >= indexedFrom {
			s.has = make(map[T]bool, 2*indexedFrom)
			for _, member := range s.Items {
				s.has[member] = true
			}
		}
		if s.has[item] || s.has == nil && slices.Contains(s.Items, item) {
			continue
		}
		if s.Items = append(s.Items, item); s.has != nil {
			s.has[item] = true
		}
	}
}

// Every reports whether there are items and all of them pass.
func Every[T any](items []T, passes func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !passes(item) })
}

// Filter returns the items that pass, in a new slice.
func Filter[T any](items []T, passes func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item that passes, or else the zero T.
func Find[T any](items []T, passes func(T) bool) (found T) {
	if i := slices.IndexFunc(items, passes); i >= 0 {
		return items[i]
	}
	return found
}
