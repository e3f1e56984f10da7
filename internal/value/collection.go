package value

import (
	"strconv"

	"seamlint/internal/source"
)

// indexedFrom is the size from which a map is searched through an index.
const indexedFrom = 12

// Entry is one member of a Map.
type Entry struct {
	Key   string
	At    source.Span // of the key
	Value Value
	// KeyValue is set only when the key is not wholly known. Key then holds its display text.
	KeyValue Value

	secret *trail // set when a known key holds a secret
}

// NewEntry returns the entry for a key that may be partly unknown.
func NewEntry(key, member Value) Entry {
	if text, known := key.Text(); known {
		return Entry{Key: text, At: key.Span(), Value: member, secret: key.secretTrail()}
	}
	return Entry{Key: key.String(), At: key.Span(), Value: member, KeyValue: key}
}

// Name returns the key as a value.
func (e Entry) Name() Value {
	name := NewText(e.Key, e.At)
	name.n.trail = e.secret
	return e.KeyValue.Or(name)
}

// NewList returns a list, which keeps the slice.
func NewList(items []Value, at source.Span) Value {
	list := newHolder(List, at, contents{items: items})
	for _, item := range items {
		list.grow(item.Size())
		list.partial = list.partial || !item.IsKnown()
	}
	return Value{list}
}

// NewMap returns a map in the order given, and keeps the slice. Of two equal keys, the last value wins.
func NewMap(entries []Entry, at source.Span) Value {
	mapping := newHolder(Map, at, contents{entries: entries[:0]})
	if len(entries) >= indexedFrom {
		mapping.index = make(map[string]int, len(entries))
	}
	for _, entry := range entries {
		if i := mapping.find(entry.Key); i >= 0 {
			mapping.entries[i] = entry
			continue
		}
		if mapping.index != nil {
			mapping.index[entry.Key] = len(mapping.entries)
		}
		mapping.entries = append(mapping.entries, entry)
	}
	for _, entry := range mapping.entries {
		mapping.grow(len(entry.Key) + entry.Value.Size())
		mapping.partial = mapping.partial || !entry.Value.IsKnown() || entry.KeyValue.IsSet()
	}
	return Value{mapping}
}

func (p *contents) find(key string) int {
	if p.index != nil {
		if i, ok := p.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range p.entries {
		if p.entries[i].Key == key {
			return i
		}
	}
	return -1
}

// AsTerraformSet marks a list as a set. The caller has sorted it and dropped duplicates.
func (v Value) AsTerraformSet() Value { return v.with(func(n *node) { n.set = true }) }

// IsTerraformSet reports whether the list is a set.
func (v Value) IsTerraformSet() bool { return v.n != nil && v.n.set }

// Items returns the members of a List, which must not be changed.
func (v Value) Items() []Value {
	if v.Kind() != List {
		return nil
	}
	return v.n.items
}

// Each returns the members of a List, nothing for a value that is not set, and otherwise the value alone.
func (v Value) Each() []Value {
	if v.Kind() == List || !v.IsSet() {
		return v.Items()
	}
	return []Value{v}
}

// Entries returns the members of a Map, which must not be changed.
func (v Value) Entries() []Entry {
	if v.Kind() != Map {
		return nil
	}
	return v.n.entries
}

// Entry finds a listed member of a Map.
func (v Value) Entry(key string) (Entry, bool) {
	if v.Kind() == Map {
		if i := v.n.find(key); i >= 0 {
			return v.n.entries[i], true
		}
	}
	return Entry{}, false
}

// Get returns a member of a Map. It is Unknown when v is unknown, or is open and does not list the key.
func (v Value) Get(key string) Value {
	if v.Kind() == Map {
		if i := v.n.find(key); i >= 0 {
			return v.pass(v.n.entries[i].Value)
		}
	}
	if v.Kind() == Unknown || v.Kind() == Map && v.IsOpen() {
		return v.member("." + key)
	}
	return Value{}
}

// Index returns a member of a List. It is Unknown when v is unknown, or is open and too short.
func (v Value) Index(i int) Value {
	if items := v.Items(); i >= 0 && i < len(items) {
		return v.pass(items[i])
	}
	if v.Kind() == Unknown || v.Kind() == List && v.IsOpen() {
		return v.member("[" + strconv.Itoa(i) + "]")
	}
	return Value{}
}

// Dig follows keys through maps. It steps into the first member of any list on the way, since Terraform
// gives a nested block as a list of one.
func (v Value) Dig(keys ...string) Value {
	for _, key := range keys {
		if v.Kind() == List {
			v = v.Index(0)
		}
		v = v.Get(key)
	}
	return v
}
