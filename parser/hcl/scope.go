package hcl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/hcl/internal/syntax"
)

// moduleInstance is a module as one caller uses it.
type moduleInstance struct {
	*module
	root    *root
	address string // `module.app[0]`, or "" for the root module
	path    string // path.module
	nodes   []*node
	depth   int
	// configured holds the provider blocks that have been asked about, by address.
	configured map[string]*body

	call   *node // nil for the root module
	caller scope // where the call's arguments are evaluated
	key    value.Value
}

func (r *root) instantiate(m *moduleInstance) *moduleInstance {
	m.root = r
	m.nodes = make([]*node, len(m.declarations))
	for i, d := range m.declarations {
		m.nodes[i] = &node{declaration: d, in: m}
	}
	r.modules = append(r.modules, m)
	r.public.Incomplete = r.public.Incomplete || m.incomplete
	return m
}

func (m *moduleInstance) qualify(address string) string {
	if m.address == "" {
		return address
	}
	return m.address + "." + address
}

func (m *moduleInstance) node(address string) *node {
	if d := m.byAddress[address]; d != nil {
		return m.nodes[d.index]
	}
	return nil
}

// find returns what a reference names, or nil, and how many of its steps spell the name.
func (m *moduleInstance) find(reference hcl.Traversal) (*node, int) {
	address, used := reference.RootName()+"."+stepName(reference, 1), 2
	switch reference.RootName() {
	case "data", "ephemeral", "action":
		address, used = address+"."+stepName(reference, 2), 3
	case "resource":
		address, used = stepName(reference, 1)+"."+stepName(reference, 2), 3
	case "output":
		return nil, 1
	}
	return m.node(address), used
}

// stepName returns the name in a step such as .name or ["name"], or "".
func stepName(reference hcl.Traversal, i int) string {
	if i >= len(reference) {
		return ""
	}
	switch step := reference[i].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}

// scope is the names that an expression in a module can read.
type scope struct {
	module *moduleInstance
	bound  *binding
}

// binding is count, each, self or the iterator of a dynamic block.
type binding struct {
	name  string
	value value.Value
	outer *binding
}

func (s scope) with(name string, v value.Value) scope {
	return scope{s.module, &binding{name, v, s.bound}}
}

// withIterator binds a name to an object of a key and a value, as for_each does.
func (s scope) withIterator(name string, key, member value.Value) scope {
	return s.with(name, value.NewMap([]value.Entry{{Key: "key", Value: key}, {Key: "value", Value: member}}, key.Span()))
}

func (s scope) evaluate(expr syntax.Expr) value.Value {
	if s.module.unsure && expr.Exists() {
		return value.NewOpaque("the expression at "+expr.Span().String(), expr.Span())
	}
	return s.module.root.evaluator.Evaluate(expr, s)
}

// Resolve implements eval.Scope.
func (s scope) Resolve(reference hcl.Traversal, at source.Span) (value.Value, int) {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == reference.RootName() {
			return b.value, 1
		}
	}
	m := s.module
	switch reference.RootName() + "." + stepName(reference, 1) {
	case "path.module":
		return value.NewText(m.path, at), 2
	case "path.root":
		return value.NewText(".", at), 2
	case "path.cwd":
		return m.root.cwd.Value().At(at), 2
	case "terraform.workspace", "terraform.env", "tofu.workspace":
		return m.root.given.workspace.OrOpaque("terraform.workspace", at), 2
	}
	n, used := m.find(reference)
	switch {
	case n == nil:
		return value.Value{}, 0
	case n.kind == callKind:
		if output, more := n.outputAt(reference[used:]); output != nil {
			return output.value(), used + more
		}
	}
	result := n.value()
	if result.Kind() == value.Unknown && n.kind != localKind {
		result = result.At(at)
	}
	return result, used
}
