package ansible

import (
	"seamlint/internal/budget"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
)

// templateSteps bounds the work of one RenderTemplate.
const templateSteps = 20_000

// RenderTemplate renders Jinja outside any play, with a Map of variables. Any other variable is unknown.
func RenderTemplate(template, variables value.Value) value.Value {
	evaluator := jinja.Evaluator{Cache: &jinja.Cache{}, Steps: *budget.New(templateSteps)}
	return evaluator.Render(template, givenNames{variables})
}

type givenNames struct{ variables value.Value }

func (g givenNames) Variable(name string, at source.Span) value.Value {
	return g.variables.Get(name).OrOpaque(name, at)
}

func (givenNames) Member(_, _ string) value.Value { return value.Value{} }

func (givenNames) HostVariable(_ value.Value, name string, at source.Span) value.Value {
	return value.NewOpaque(name, at)
}

func (givenNames) Lookup(string, value.Value, source.Span) value.Value { return value.Value{} }
