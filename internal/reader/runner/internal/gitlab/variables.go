package gitlab

import (
	"maps"
	"slices"
	"strings"

	"seamlint/internal/reader/runner/internal/engine"
	"seamlint/internal/reader/runner/internal/lex"
	"seamlint/internal/source"
	"seamlint/internal/value"
)

// variables expands the references between a job's variables.
type variables struct {
	run      *engine.Run
	raw      engine.Vars
	expanded engine.Vars
	depth    int
}

func (p *pipelineRun) environment(j *job, leg engine.Vars) value.Env {
	v := &variables{run: p.run, raw: engine.Vars{}, expanded: engine.Vars{"CI_PROJECT_DIR": value.RepoRoot.Value(), "HOME": value.Home.Value()}}
	for _, global := range p.tree.Get("variables").Entries() {
		if inherits(j.body, "variables", global.Key) {
			v.raw[global.Key] = global.Value
		}
	}
	maps.Copy(v.raw, j.variables)
	if j.body.IsOpen() {
		// The template that the job extends may set any variable that the job does not.
		for name := range v.raw {
			v.raw[name] = j.variables[name].OrOpaque("$"+name, p.remote)
		}
	}
	for _, stronger := range []engine.Vars{leg, p.reported, p.given} {
		maps.Copy(v.raw, stronger)
	}
	for _, name := range slices.Sorted(maps.Keys(v.raw)) {
		v.get(name, j.At)
	}
	maps.DeleteFunc(v.expanded, func(name string, held value.Value) bool { return !v.raw[name].IsSet() && !held.IsKnown() })
	return v.expanded.Over(nil)
}

func (v *variables) get(name string, at source.Span) value.Value {
	if held, ok := v.expanded[name]; ok {
		return held
	}
	v.expanded[name] = value.NewOpaque("$"+name, at) // the value within a cycle
	raw := v.raw[name]
	if !raw.IsSet() || v.depth >= source.MaxDepth {
		return v.expanded[name]
	}
	v.depth++
	defer func() { v.depth-- }()
	inner, _ := raw.Entry("value")
	if v.expanded[name] = expand(v.run, inner.Value.Or(raw), v.get); raw.Get("description").Kind() == value.String {
		v.expanded[name] = engine.Default(name, v.expanded[name])
	}
	return v.expanded[name]
}

// expand replaces the references to variables in a text.
func expand(run *engine.Run, raw value.Value, get func(name string, at source.Span) value.Value) value.Value {
	meter := run.Meter()
	if raw = meter.Pay(raw); !strings.Contains(raw.KnownText(), "$") {
		return raw
	}
	text := lex.Of(raw)
	var parts []value.Value
	done := 0
	for _, match := range reference.FindAllStringIndex(text.String(), -1) {
		site := text.Sub(match[0], match[1])
		part := value.Literal("$")
		if name := strings.Trim(site.String(), "${}"); name != "" {
			part = meter.Pay(get(name, site.Span()))
		}
		parts, done = append(parts, text.Sub(done, match[0]).Value(), part.Interpolated(site.Span())), match[1]
	}
	return meter.Concat(raw.Span(), append(parts, text.From(done).Value())...)
}
