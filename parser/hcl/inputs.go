package hcl

import (
	"slices"
	"strconv"
	"strings"

	"seamlint/internal/handoff/infra"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/hcl/internal/eval"
	"seamlint/parser/hcl/internal/syntax"
)

// assignment is what sets a variable of the root module: an expression from a file, or a value.
// A value that is text is parsed when the type of the variable asks for that.
type assignment struct {
	expr  syntax.Expr
	value value.Value
}

// given is everything that a root module receives from outside.
type given struct {
	assignments map[string]assignment
	// unknown is set when something that could not be read may set any variable that is not assigned since.
	unknown    bool
	incomplete bool
	workspace  value.Value
	gaps       []source.Gap
}

// gather applies the sources of variable values, from the weakest to the strongest.
func (l *Loader) gather(plan placement, inputs infra.Inputs) *given {
	g := &given{assignments: map[string]assignment{}, workspace: inputs.Env.Get("TF_WORKSPACE")}
	var settings []infra.VarSetting
	if u := plan.unit; u != nil {
		g.unknown, g.incomplete, g.gaps, settings = u.inputs.IsOpen(), u.incomplete, u.gaps, u.settings
		for _, entry := range u.inputs.Entries() {
			if entry.Value.IsSet() {
				g.assignments[entry.Key] = assignment{value: entry.Value}
			}
		}
	}
	for _, d := range plan.module.declarations {
		if d.kind != variableKind {
			continue
		}
		if text := inputs.Env.Get("TF_VAR_" + d.name); text.IsSet() {
			g.assignments[d.name] = assignment{value: text}
		}
	}
	for _, name := range l.valueFileNames(plan.module.dir, plan.dir) {
		l.applyFile(g, name)
	}
	for _, setting := range append(settings, inputs.Settings...) {
		name, inside := setting.File.InRepo()
		switch {
		case setting.Name != "":
			g.assignments[setting.Name] = assignment{value: setting.Value.OrOpaque("var."+setting.Name, source.Span{})}
		case inside && l.repo.Stat(name).Kind != source.Missing:
			l.applyFile(g, name)
		default:
			g.forget()
		}
	}
	return g
}

func (l *Loader) applyFile(g *given, name string) {
	file := l.parse(name, true)
	if file.err != nil {
		l.report(file.err, "whatever rests on the values of Terraform's variables")
		g.incomplete = true
		g.forget()
		return
	}
	for _, attribute := range file.top.Attributes {
		g.assignments[attribute.Name] = assignment{expr: attribute.Expr}
	}
}

func (g *given) forget() {
	clear(g.assignments)
	g.unknown = true
}

// fingerprint is the same for inputs that give a module's variables the same values.
func (g *given) fingerprint(m *module) string {
	parts := []string{strconv.FormatBool(g.unknown), strconv.FormatBool(g.incomplete), eval.Fingerprint(g.workspace)}
	for _, d := range m.declarations {
		if a, assigned := g.assignments[d.name]; assigned && d.kind == variableKind {
			parts = append(parts, d.name, a.expr.Span().Path(), eval.Fingerprint(a.value))
		}
	}
	return strings.Join(parts, "\x00")
}

// evaluate returns the assigned value for a variable of a type, or Absent.
func (a assignment) evaluate(evaluator *eval.Evaluator, constraint syntax.Expr) value.Value {
	if a.expr.Exists() {
		return evaluator.Evaluate(a.expr, nil)
	}
	if !isParsed(constraint) || a.value.Kind() != value.String {
		return a.value
	}
	expr, err := syntax.ParseExpression(value.NewDoc(a.value))
	if err != nil || len(expr.References()) > 0 {
		return value.NewDerived(a.value.String(), a.value.Span(), a.value)
	}
	return evaluator.Evaluate(expr, nil)
}

// isParsed reports whether text for a variable of a type is read as an expression.
func isParsed(constraint syntax.Expr) bool {
	return !slices.Contains([]string{"", "string", "number", "bool"}, eval.TypeName(constraint))
}
