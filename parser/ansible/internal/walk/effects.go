package walk

import (
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/load"
	"seamlint/parser/ansible/internal/playbook"
	"seamlint/parser/ansible/internal/scope"
)

// isOutsideModule reports whether a module starts a program or writes a file.
func isOutsideModule(short string) bool {
	switch short {
	case "terraform", "terraform_output", "command", "shell", "script", "raw", "template", "copy", "file",
		"lineinfile", "blockinfile", "replace", "git", "get_url", "unarchive", "openssh_keypair":
		return true
	}
	return false
}

// perform applies what a task changes for the tasks after it.
func (p *playWalker) perform(at position, task *play.Task, written *playbook.Task, onController bool) {
	switch module := task.ShortModule(); {
	case module == "set_fact":
		p.setFacts(factsPosition(at), written)
	case module == "include_vars":
		p.includeVars(factsPosition(at), task)
	case module == "meta":
		p.meta(at, task, written)
	case module == "add_host" || module == "group_by",
		p.inv.Outside != nil && (module == "fetch" || onController && isOutsideModule(module)):
		p.apply(at, task, written)
	}
	p.moduleSupplier(task)
	p.register(at, written)
}

// affect does what a task does outside its play's variables.
func (p *playWalker) affect(effect *recordedEffect) {
	at, task, written := effect.at, effect.task, effect.written
	switch task.ShortModule() {
	case "add_host":
		p.addHosts(at, task, written)
	case "group_by":
		p.groupBy(at, task, written)
	case "meta", "":
		p.mayAddHosts(source.Gap{At: task.At.FirstLine(), What: "what this task does to the inventory", Reason: "it may add hosts or groups"})
	default:
		args := p.argumentsOf(effect)
		p.tracking(nil, nil, func() { p.performOutside(at, task, written, args) })
	}
}

func (p *playWalker) performOutside(at position, task *play.Task, written *playbook.Task, args value.Value) {
	result := p.inv.Outside.Perform(task, args, p.variables.Environment(at.frame))
	if !result.IsSet() || len(written.Registers) == 0 {
		return
	}
	if written.Loop != nil {
		result = value.NewDerived("results", task.At, result)
	}
	p.variables.SetResult(result)
}

// factsPosition marks the position of a task that may be skipped for a reason that no frame holds: it is a
// handler, or its tags or its own condition are not known.
func factsPosition(at position) position {
	if at.section == play.Handlers || at.mayBeSkipped || at.conditional && !at.frame.IsConditional() {
		return uncertain(at)
	}
	return at
}

func (p *playWalker) meta(at position, task *play.Task, written *playbook.Task) {
	switch action := task.Args.Get(playbook.RawParams).KnownText(); {
	case action == "refresh_inventory":
		p.apply(at, task, written)
	case (action == "end_play" || action == "end_host") && !at.conditional && at.section != play.Handlers:
		p.ended = true
	case strings.HasPrefix(action, "end_"):
		p.mayHaveEnded = true
	}
}

// skipped notes that a task registers a result even when its condition skips it.
func (p *playWalker) skipped(at position, written *playbook.Task) {
	if p.runs {
		p.register(at, written)
	}
}

func (p *playWalker) register(at position, written *playbook.Task) {
	if len(written.Registers) > 0 {
		p.variables.SetFacts(at.frame, scope.Facts{Vars: written.Registers, Rendered: true})
	}
}

// onController is Yes when a task runs on the controller for some host, and Maybe when it may get there over
// SSH to localhost.
func (p *playWalker) onController(task *play.Task) value.Truth {
	if len(p.out.Classes) == 0 {
		return p.onControllerFor(nil, task)
	}
	found := value.No
	for _, class := range p.out.Classes[:min(len(p.out.Classes), maxTurns)] {
		if found = found.Or(p.onControllerFor(class[0], task)); found == value.Yes {
			break
		}
	}
	return found
}

func (p *playWalker) onControllerFor(host *play.Host, task *play.Task) value.Truth {
	onController, placedBy := p.variables.Locate(host, task)
	if onController == value.Maybe && !p.out.Local && !scope.IsLocalName(placedBy) {
		return value.No
	}
	return onController
}

// arguments renders a task's arguments, and adds the text that a template would write.
func (p *playWalker) arguments(at position, task *play.Task) value.Value {
	args := p.variables.RenderAt(at.frame, task.Args)
	if task.Module != "template" || args.Kind() != value.Map {
		return args
	}
	content := value.NewOpaque("template", task.At)
	if entry := p.variables.Find(at.frame, "templates", args.Get("src")); entry.State == overlay.File {
		content = value.Concat(task.At, p.variables.RenderAt(at.frame, entry.Content()))
	}
	return value.NewMap(append(slices.Clone(args.Entries()), value.Entry{Key: "content", At: task.At, Value: content}), args.Span())
}

func (p *playWalker) setFacts(at position, written *playbook.Task) {
	facts := scope.Facts{Vars: written.Facts, Uncertain: written.Loop != nil || written.Keywords.Get("delegate_facts").IsSet()}
	if slices.ContainsFunc(facts.Vars, hasComputedName) {
		facts.Vars = p.withNames(at, facts.Vars)
	}
	p.variables.SetFacts(at.frame, facts)
}

// withNames returns some facts with their computed names worked out.
func (p *playWalker) withNames(at position, facts []play.Var) (named []play.Var) {
	for _, fact := range facts {
		if !hasComputedName(fact) {
			named = append(named, fact)
			continue
		}
		name := p.variables.RenderAt(at.frame, value.NewText(fact.Name, fact.At))
		if fact.Name = name.KnownText(); fact.Name == playbook.RawParams {
			fact.Name, name = "", value.Literal("")
		}
		// An unknown name is one of a family, such as "{{ item }}_port", and hardly that of a setting.
		if fact.Name != "" || strings.Trim(name.Skeleton(""), "_") == "" {
			named = append(named, fact)
		} else {
			gap := source.Gap{At: fact.At, What: "the name of this fact", Reason: "it is not known"}
			p.scope.AddSupplier(scope.Supplier{Gap: gap, Names: name.Skeleton("*")})
		}
	}
	return named
}

func hasComputedName(fact play.Var) bool {
	return fact.Name == playbook.RawParams || strings.Contains(fact.Name, "{{")
}

func (p *playWalker) includeVars(at position, task *play.Task) {
	args := p.variables.RenderAt(at.frame, task.Args)
	if name := args.Get("name"); name.IsKnown() {
		all := play.Var{Name: name.KnownText(), At: name.Span(), Value: value.NewOpaque(name.KnownText(), task.At), Layer: play.Fact}
		p.variables.SetFacts(at.frame, scope.Facts{Vars: []play.Var{all}})
		return
	}
	named := args.Get(playbook.RawParams).Or(args.Get("file")).Or(args.Get("dir")).OrOpaque("file", task.At)
	entries := p.candidates(task.Dir.Join("vars"), named)
	if symbol := named.Symbol(); symbol != nil && symbol.Kind == value.OneOf && seq.Every(symbol.From, value.Value.IsKnown) {
		entries = nil
		for _, choice := range symbol.From {
			entries = append(entries, p.variables.Find(at.frame, "vars", choice))
		}
	}
	certain := len(entries) == 0
	if certain {
		entry := p.variables.Find(at.frame, "vars", named)
		if args.Get("dir").IsKnown() {
			entry = scope.FirstOf(p.inv.Files, []value.Path{task.Dir.Join("vars").Resolve(named), task.Dir.Resolve(named)}, overlay.Directory)
		}
		entries = append(entries, entry)
	}
	for _, entry := range entries {
		if entry.State == overlay.Missing {
			p.unresolved(play.NeededVarsFile, named, entry, notThere)
		} else if vars := p.varsFile(entry, named, play.Fact); vars != nil && p.allow("vars "+string(entry.Path), len(vars.List)/8, nil) {
			p.variables.SetFacts(at.frame, scope.Facts{Vars: vars.List, Late: true, Uncertain: !certain})
		} else if vars != nil {
			p.variables.SetFacts(at.frame, scope.Facts{Vars: []play.Var{load.Unreadable("variables", task.At, play.Fact)}})
		}
	}
}

// candidates returns the files of a folder that a name with unknown parts may pick, as "{{ os }}.yml" does.
func (p *playWalker) candidates(dir value.Path, named value.Value) []overlay.Entry {
	if named.IsKnown() || strings.Contains(named.Skeleton(""), "/") {
		return nil
	}
	pattern := dir.Resolve(value.Concat(named.Span(), value.Literal("./"), named))
	return slices.DeleteFunc(p.inv.Files.Children(dir), func(entry overlay.Entry) bool {
		return entry.State != overlay.File || !pattern.MayEqual(entry.Path) ||
			!slices.Contains(load.VarsExtensions[1:], path.Ext(string(entry.Path)))
	})
}
