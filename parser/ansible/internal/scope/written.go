package scope

import (
	"slices"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
)

// text is a value of a task that Ansible renders.
type text struct {
	value.Value
	isCondition bool
}

func conditions(written ...value.Value) []text {
	texts := make([]text, len(written))
	for i, condition := range written {
		texts[i] = text{condition, true}
	}
	return texts
}

// eachString visits the reads of each string in a value.
func (r *Run) eachString(t text, visit func(*jinja.Reads)) {
	switch {
	case t.isCondition:
		visit(r.library.Templates.ConditionReads(t.Value))
	case t.Kind() == value.String:
		visit(r.library.Templates.Reads(t.Value))
	case t.Kind() >= value.List && !jinja.IsUnsafe(t.Value):
		for _, item := range t.Items() {
			r.eachString(text{Value: item}, visit)
		}
		for _, entry := range t.Entries() {
			r.eachString(text{Value: entry.Value}, visit)
		}
	}
}

// renderedByTask returns what Ansible renders each time that it runs a task.
func renderedByTask(task *play.Task, frame *Frame) []text {
	texts := []text{{Value: task.Args}}
	switch task.Module {
	case "assert": // it stops at the first that is false
		that := task.Args.Get("that").Each()
		texts = conditions(that[:min(len(that), 1)]...)
	case "debug":
		texts[0].Value = task.Args.Get("msg")
	case "validate_argument_spec":
		texts = nil
	}
	for _, keyword := range []string{"changed_when", "failed_when", "until"} {
		tests := task.Keywords.Get(keyword).Each()
		texts = append(texts, conditions(tests[:min(len(tests), 1)]...)...)
	}
	for _, keyword := range []string{"delegate_to", "remote_user", "become_user", "environment"} {
		for at := frame; at != nil && task.Module != "gather_facts" && task.Module != "meta"; at = at.parent {
			if written := at.keys.All.Get(keyword); written.IsSet() {
				texts = append(texts, text{Value: written})
				break
			}
		}
	}
	return texts
}

// templatesOf returns the text of the files that a template task renders, with src as it is rendered.
func (p *Play) templatesOf(task *play.Task, frame *Frame, src value.Value) []value.Value {
	if task.Args.Get("variable_start_string").IsSet() || task.Args.Get("block_start_string").IsSet() {
		return nil
	}
	names := []value.Value{src}
	if symbol := src.Symbol(); symbol != nil && symbol.Kind == value.OneOf && frame.keys.Loop != nil && len(frame.keys.When.Tests) == 0 {
		names = symbol.From
	}
	var texts []value.Value
	for _, name := range names {
		if entry := p.Find(frame, "templates", name); entry.State == overlay.File {
			texts = append(texts, p.run.library.Template(entry))
		}
	}
	return texts
}

func rendersTemplate(task *play.Task) bool {
	return task.Module == "template" || task.ShortModule() == "win_template"
}

// Reads implements play.Scope.
func (p *Play) Reads(task *play.Task) play.Reads {
	frame := p.placeOf(task).frame
	var texts []text
	for _, entry := range task.Keywords.Entries() {
		switch entry.Key {
		case "when", "changed_when", "failed_when", "until":
			texts = append(texts, conditions(entry.Value.Each()...)...)
		case "name": // Ansible shows it as it is written when it cannot render it
		default:
			texts = append(texts, text{Value: entry.Value})
		}
	}
	for when := task.When; when != nil; when = when.Outer {
		if len(when.Tests) > 0 && !task.At.Contains(when.Tests[0].Span()) {
			texts = append(texts, conditions(when.Tests...)...)
		}
	}
	switch {
	case task.Module == "assert":
		texts = append(texts, conditions(task.Args.Get("that").Each()...)...)
	case task.Module == "debug" && !jinja.IsTemplate(task.Args.Get("var")):
		texts = append(texts, conditions(task.Args.Get("var"))...)
	case rendersTemplate(task):
		for _, template := range p.templatesOf(task, frame, p.Render(nil, task, task.Args.Get("src"))) {
			texts = append(texts, text{Value: template})
		}
	}
	reads := play.Reads{Variables: requiredOptions(task)}
	for _, t := range texts {
		p.run.eachString(t, func(found *jinja.Reads) {
			for _, read := range found.Variables {
				reads.Variables = append(reads.Variables, read.Read)
			}
			reads.Lookups = append(reads.Lookups, found.Lookups...)
		})
	}
	return reads
}

// requiredOptions returns the variables that a role's argument_specs demand.
func requiredOptions(task *play.Task) []play.Read {
	if task.Module != "validate_argument_spec" {
		return nil
	}
	var reads []play.Read
	for _, option := range task.Args.Get("argument_spec").Entries() {
		if option.Value.Get("required").Truth() == value.Yes && !option.Value.Get("aliases").IsSet() &&
			!task.Args.Get("provided_arguments").IsSet() {
			reads = append(reads, play.Read{Name: option.Key, At: option.At})
		}
	}
	return reads
}

// Definitions implements play.Scope.
func (p *Play) Definitions(task *play.Task, name string) []play.Var {
	var all []play.Var
	seen := map[*play.Var]bool{}
	for _, host := range p.distinctHosts() {
		for _, d := range p.definitionsFor(host, task, name) {
			if !seen[d.Var] {
				seen[d.Var], all = true, append(all, *d.Var)
			}
		}
	}
	return all
}

func (p *Play) definitionsFor(host *play.Host, task *play.Task, name string) []definition {
	v := p.open(p.host(host), p.placeOf(task), ownSteps)
	defer v.close()
	return v.definitions(name).list
}

// maxGiven bounds the variables that Given lists, which serve only to suggest a name.
const maxGiven = 500

// Given implements play.Scope.
func (p *Play) Given(host *play.Host) []play.Var {
	var all []play.Var
	for _, table := range slices.Backward(slices.Concat(p.host(host).tables, p.vars.tables, p.run.extra.tables)) {
		all = append(all, table.List[:min(len(table.List), maxGiven-len(all))]...)
	}
	return slices.DeleteFunc(all, func(v play.Var) bool { return v.Name == "" })
}
