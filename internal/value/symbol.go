package value

import (
	"slices"
	"strings"

	"seamlint/internal/source"
)

// SymbolKind says what is known about an unknown.
type SymbolKind uint8

// The kinds of symbol.
const (
	Opaque    SymbolKind = iota // nothing: a variable with no value, a secret, a spent budget
	Attribute                   // a resource instance, or an attribute that its provider computes
	Derived                     // the result of an operation on From
	OneOf                       // exactly one of From
	Volatile                    // new on every run, as timestamp() is
)

// Ref names a resource instance or one of its attributes.
type Ref struct {
	Root     string // the root module's directory
	Resource string // `module.app.aws_instance.web[0]`
	Attr     string // `network_data[0].ip_address`, or "" for the instance
}

func (r Ref) String() string {
	if r.Attr == "" {
		return r.Resource
	}
	return r.Resource + "." + r.Attr
}

// Symbol stands for something unknown.
type Symbol struct {
	Kind SymbolKind
	Name string // for people, and to tell whether two unknowns are the same: "var.region", "$HOST"
	Ref  Ref    // for an Attribute
	From []Value
}

// NewUnknown returns the unknown that a symbol describes.
func NewUnknown(symbol *Symbol, at source.Span) Value {
	return Value{&node{kind: Unknown, partial: true, at: at, size: 1, symbol: symbol}}
}

// NewOpaque returns an unknown about which nothing is known but a name.
func NewOpaque(name string, at source.Span) Value { return newSymbol(Symbol{Name: name}, at) }

// OrOpaque returns v when it is set, and otherwise such an unknown.
func (v Value) OrOpaque(name string, at source.Span) Value {
	if v.IsSet() {
		return v
	}
	return NewOpaque(name, at)
}

// newSymbol is NewUnknown in one allocation.
func newSymbol(symbol Symbol, at source.Span) Value {
	whole := &struct {
		head   node
		symbol Symbol
	}{node{kind: Unknown, partial: true, at: at, size: 1}, symbol}
	whole.head.symbol = &whole.symbol
	return Value{&whole.head}
}

// NewAttribute returns a resource instance, or one of its computed attributes.
func NewAttribute(ref Ref, at source.Span) Value {
	return newSymbol(Symbol{Kind: Attribute, Name: ref.String(), Ref: ref}, at)
}

// NewDerived returns the unknown result of an operation.
func NewDerived(name string, at source.Span, from ...Value) Value {
	return newSymbol(Symbol{Kind: Derived, Name: name, From: from}, at)
}

// NewOneOf returns an unknown choice among values.
func NewOneOf(name string, at source.Span, choices ...Value) Value {
	return newSymbol(Symbol{Kind: OneOf, Name: name, From: choices}, at)
}

// Symbol returns the symbol of an Unknown, or of a String that is one unknown segment; otherwise nil.
func (v Value) Symbol() *Symbol {
	switch {
	case v.n == nil:
		return nil
	case v.n.parts != nil && len(v.n.segments) == 1:
		return v.n.segments[0].Symbol
	}
	return v.n.symbol
}

// maxMemberName keeps a long chain of steps from making names of quadratic size.
const maxMemberName = 1024

// member returns the unknown reached by a step such as ".name" or "[0]".
func (v Value) member(step string) Value {
	symbol := v.Symbol()
	switch {
	case symbol == nil:
		return NewOpaque(strings.TrimPrefix(step, "."), v.Span())
	case len(symbol.Name) > maxMemberName:
		return v.pass(NewDerived("a member", v.Span(), v))
	case symbol.Kind == Attribute:
		ref := symbol.Ref
		ref.Attr = strings.TrimPrefix(ref.Attr+step, ".")
		return v.pass(NewAttribute(ref, v.Span()))
	case symbol.Kind == Opaque:
		return v.pass(NewOpaque(symbol.Name+step, v.Span()))
	}
	return v.pass(NewDerived(symbol.Name+step, v.Span(), v))
}

// Symbols returns every symbol in the value, and those that they come from, each once.
func (v Value) Symbols() []*Symbol {
	if v.n == nil || !v.n.partial {
		return nil
	}
	if symbol := v.Symbol(); symbol != nil && len(symbol.From) == 0 {
		return []*Symbol{symbol}
	}
	var symbols []*Symbol
	seen := map[*Symbol]bool{}
	visited := map[*node]bool{}
	pending := []Value{v}
	add := func(symbol *Symbol) {
		if symbol != nil && !seen[symbol] {
			seen[symbol] = true
			symbols = append(symbols, symbol)
			pending = append(pending, symbol.From...)
		}
	}
	for i := 0; i < len(pending); i++ {
		n := pending[i].n
		if n == nil || !n.partial || visited[n] {
			continue
		}
		visited[n] = true
		if add(n.symbol); n.parts == nil {
			continue
		}
		for j := range n.segments {
			add(n.segments[j].Symbol)
		}
		pending = append(pending, pending[i].Items()...)
		for _, entry := range pending[i].Entries() {
			pending = append(pending, entry.KeyValue, entry.Value)
		}
	}
	return symbols
}

// Refs returns the computed attributes that the value depends on, each once.
func (v Value) Refs() []Ref {
	var refs []Ref
	seen := map[Ref]bool{}
	for _, symbol := range v.Symbols() {
		if symbol.Kind == Attribute && !seen[symbol.Ref] {
			seen[symbol.Ref] = true
			refs = append(refs, symbol.Ref)
		}
	}
	return refs
}

// DependsOn reports whether the value comes from any symbol of a kind.
func (v Value) DependsOn(kind SymbolKind) bool {
	if symbol := v.Symbol(); symbol != nil && symbol.Kind == kind {
		return true
	}
	return slices.ContainsFunc(v.Symbols(), func(symbol *Symbol) bool { return symbol.Kind == kind })
}
