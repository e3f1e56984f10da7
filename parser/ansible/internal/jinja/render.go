// Package jinja evaluates the part of Jinja that decides how Ansible reaches a host. Whatever lies outside
// that part, or past a budget, is an unknown that keeps its inputs.
package jinja

import (
	"strings"

	"seamlint/internal/budget"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

const (
	builtinPrefix = "ansible.builtin."
	maxSize       = 1 << 20 // of a value that an expression makes
	bytesPerStep  = 64
	turnSteps     = 8 // of a loop, for the state that each turn makes
)

// Names answers for what a template refers to. Each answer is rendered, and is Absent only for a variable
// that is certainly undefined.
type Names interface {
	Variable(name string, at source.Span) value.Value
	// Member returns one member of a variable without rendering the rest, or Absent when it cannot.
	Member(name, key string) value.Value
	HostVariable(host value.Value, name string, at source.Span) value.Value
	// Lookup runs a lookup plugin, or returns Absent for one that it does not know.
	Lookup(plugin string, term value.Value, at source.Span) value.Value
}

// Evaluator holds the budget of one evaluation, which Names shares by rendering through it.
type Evaluator struct {
	Cache *Cache
	Dir   value.Path // the working directory
	Steps budget.Budget
	// KnownOnly skips the inputs of a result that is unknown in any case, for a caller who only asks what is known.
	KnownOnly bool
	// SpentAt is the first place that was past the budget, if any.
	SpentAt source.Span

	depth int
}

// SpendOn charges for reading a value, and reports whether the budget allows it.
func (e *Evaluator) SpendOn(v value.Value) bool { return e.Spend(v.Size() / bytesPerStep) }

// Spend charges steps, and reports whether the budget allows them.
func (e *Evaluator) Spend(steps int) bool {
	return e.Steps.Spend(steps) && e.depth < source.MaxNesting
}

// bounded charges for a value that was just made, and refuses one that is too large.
func (e *Evaluator) bounded(made value.Value, at source.Span) value.Value {
	if made.Size() > maxSize || !e.SpendOn(made) {
		return e.spent(at)
	}
	return made
}

// skipped is what a KnownOnly evaluation gives for any unknown.
var skipped = value.NewOpaque("unknown", source.Span{})

// Unknown returns the value of a variable about which nothing is known.
func (e *Evaluator) Unknown(name string, at source.Span) value.Value {
	if e.KnownOnly {
		return skipped
	}
	return value.NewOpaque(name, at)
}

func (e *Evaluator) spent(at source.Span) value.Value {
	e.SpentAt = e.SpentAt.Or(at)
	return e.Unknown("too much to evaluate", at)
}

// omit is the value that takes its key out of a task's arguments.
var omit = &value.Symbol{Name: "omit"}

// IsOmit reports whether a value is Ansible's omit, which leaves a setting out.
func IsOmit(v value.Value) bool { return v.Symbol() == omit }

// IsTemplate reports whether a value is a string that holds Jinja.
func IsTemplate(v value.Value) bool { return v.Kind() == value.String && HasTemplate(v.Skeleton("x")) }

// Render evaluates the Jinja in a value, at any depth.
func (e *Evaluator) Render(v value.Value, names Names) value.Value {
	switch {
	case v.Kind() == value.List || v.Kind() == value.Map:
		return e.collection(v, names)
	case !IsTemplate(v):
		return v
	case !e.Spend(1 + v.Size()/bytesPerStep):
		return e.spent(v.Span())
	}
	parsed := e.Cache.template(v)
	r := rendering{Evaluator: e, names: names, at: v.Span(), doc: parsed.doc}
	switch {
	case parsed.template == overlong:
		return e.spent(v.Span())
	case parsed.template == nil || parsed.inexact:
		return value.NewDerived(shortened(v.String()), v.Span(), v)
	case parsed.isLoneExpression() && e.KnownOnly:
		return r.eval(parsed.nodes[0].expr)
	case parsed.isLoneExpression():
		return r.print(parsed.nodes[0]).At(v.Span())
	}
	text := r.text(parsed.nodes)
	if v.IsOpen() {
		return text.Opened()
	}
	return text
}

// Test evaluates a bare expression, as `when` holds.
func (e *Evaluator) Test(condition value.Value, names Names) value.Truth {
	text, known := e.Render(condition, names).Text()
	if !known {
		return value.Maybe
	}
	parsed := e.Cache.condition(text)
	if parsed == nil {
		return value.Maybe
	}
	r := rendering{Evaluator: e, names: names, at: condition.Span()}
	result := r.eval(parsed.nodes[0].expr)
	if result.Kind() == value.String && result.Truth() == value.No {
		return value.Maybe // releases of Ansible disagree on the text "false"
	}
	return Truthy(result)
}

func (e *Evaluator) collection(v value.Value, names Names) value.Value {
	if !e.Spend(len(v.Items()) + len(v.Entries())) {
		return e.spent(v.Span())
	}
	e.depth++
	defer func() { e.depth-- }()
	var rendered value.Value
	if v.Kind() == value.List {
		items, changed := rewrite(e, v.Items(), func(item value.Value) (value.Value, bool) { return e.Render(item, names), true })
		if !changed {
			return e.unlessSpent(v)
		}
		rendered = value.NewList(items, v.Span())
	} else {
		entries, changed := rewrite(e, v.Entries(), func(entry value.Entry) (value.Entry, bool) {
			if HasTemplate(entry.Key) {
				entry = value.NewEntry(e.Render(entry.Name(), names), entry.Value)
			}
			entry.Value = e.Render(entry.Value, names)
			return entry, !IsOmit(entry.Value)
		})
		if !changed {
			return e.unlessSpent(v)
		}
		rendered = value.NewMap(entries, v.Span())
	}
	if rendered.Size() > source.MaxFileSize {
		return e.spent(v.Span())
	}
	return like(v, rendered)
}

// like gives a collection the openness and origins of the one that it was made from.
func like(original, made value.Value) value.Value {
	if original.IsOpen() {
		made = made.Opened()
	}
	return made.Inheriting(original)
}

func (e *Evaluator) unlessSpent(v value.Value) value.Value {
	if e.Steps.IsSpent() {
		return e.spent(v.Span())
	}
	return v
}

// rewrite maps and filters members, and copies them only once one has changed. It gives up when the budget is spent.
func rewrite[T comparable](e *Evaluator, members []T, change func(T) (T, bool)) (result []T, changed bool) {
	for i, member := range members {
		made, kept := change(member)
		if e.Steps.IsSpent() {
			return nil, false
		}
		if !changed && (made != member || !kept) {
			changed, result = true, append(make([]T, 0, len(members)), members[:i]...)
		}
		if changed && kept {
			result = append(result, made)
		}
	}
	return result, changed
}

// rendering is the evaluation of one string.
type rendering struct {
	*Evaluator
	names  Names
	doc    *value.Doc // nil for a string that holds no unknowns
	at     source.Span
	locals *binding
	// unknown holds the names that the template binds, when only a part of it is evaluated.
	unknown map[string]bool
}

type binding struct {
	name  string
	value value.Value
	outer *binding
}

func (r *rendering) bind(name string, v value.Value) { r.locals = &binding{name, v, r.locals} }

func (r *rendering) text(nodes []*node) value.Value {
	at := r.at
	parts := r.write(make([]value.Value, 0, len(nodes)), nodes)
	if r.at = at; r.Steps.IsSpent() {
		return r.spent(at)
	}
	return r.bounded(value.Concat(at, parts...), at)
}

func (r *rendering) write(parts []value.Value, nodes []*node) []value.Value {
	for _, n := range nodes {
		if !r.Spend(1 + (n.end-n.start)/bytesPerStep) {
			return append(parts, r.spent(r.at))
		}
		r.at = n.at
		switch n.kind {
		case textNode:
			parts = append(parts, n.text)
		case printNode:
			parts = append(parts, r.interpolated(r.bounded(printed(r.print(n)), r.at)))
		case setNode:
			r.bind(n.names[0], r.eval(n.expr))
		case ifNode:
			parts = r.branch(parts, n)
		case forNode:
			parts = r.loop(parts, n)
		case otherNode:
		}
	}
	return parts
}

// interpolated charges for each piece of a text, since a piece takes far more memory than a byte.
func (r *rendering) interpolated(text value.Value) value.Value {
	if !r.Spend(text.SegmentCount()) {
		return r.spent(r.at)
	}
	if r.KnownOnly {
		return text
	}
	return text.Interpolated(r.at)
}

func (r *rendering) branch(parts []value.Value, n *node) []value.Value {
	switch Truthy(r.eval(n.expr)) {
	case value.Yes:
		return r.write(parts, n.body)
	case value.No:
		return r.write(parts, n.otherwise)
	case value.Maybe:
	}
	before := r.locals
	choices := []value.Value{r.text(n.body), r.text(n.otherwise)}
	for set := r.locals; set != before && r.Spend(1); set = set.outer {
		set.value = value.NewOpaque(set.name, r.at) // set in a branch that may not be taken
	}
	parts = append(parts, value.NewOneOf(r.nameOf(n), r.at, choices...))
	if strings.HasSuffix(choices[0].Skeleton("x"), "\n") {
		parts = append(parts, value.NewText("\n", r.at))
	}
	return parts
}

// loop writes the body once for each member. Over an unknown it writes the body once, as open text.
func (r *rendering) loop(parts []value.Value, n *node) []value.Value {
	over := r.eval(n.expr)
	items, complete := Members(over)
	if complete && len(items) == 0 {
		return r.write(parts, n.otherwise)
	}
	outer := r.locals
	for i, item := range items {
		if !r.Spend(turnSteps + len(n.names)) {
			return append(parts, r.spent(r.at))
		}
		r.bind("loop", loopState(i, len(items), complete, r.at))
		for position, name := range n.names {
			if len(n.names) > 1 {
				r.bind(name, item.Index(position))
			} else {
				r.bind(name, item)
			}
		}
		parts = r.write(parts, n.body)
		r.locals = outer
	}
	if !complete {
		parts = append(parts, value.NewText("", r.at).Opened())
	}
	return parts
}

// Members returns what a loop over a value visits, and whether that is all. One unknown stands for the
// members of an unknown.
func Members(over value.Value) (items []value.Value, complete bool) {
	switch over.Kind() {
	case value.List:
		for i := range over.Items() {
			items = append(items, over.Index(i))
		}
	case value.Map:
		for _, entry := range over.Entries() {
			items = append(items, entry.Name())
		}
	default:
		return []value.Value{value.NewDerived("item", over.Span(), over)}, false
	}
	if over.IsOpen() && len(items) == 0 {
		items = append(items, value.NewDerived("item", over.Span(), over))
	}
	return items, !over.IsOpen()
}

func loopState(index, length int, complete bool, at source.Span) value.Value {
	if !complete {
		return value.NewOpaque("loop", at)
	}
	return value.NewMap([]value.Entry{
		{Key: "index", Value: value.NewInt(index+1, at)},
		{Key: "index0", Value: value.NewInt(index, at)},
		{Key: "first", Value: value.NewBool(index == 0, at)},
		{Key: "last", Value: value.NewBool(index == length-1, at)},
	}, at).Opened()
}

// printed returns a value as Python prints it.
func printed(v value.Value) value.Value {
	switch truth, ok := v.Bool(); {
	case !ok:
		return v
	case truth:
		return value.NewText("True", v.Span())
	}
	return value.NewText("False", v.Span())
}
