package scope

import (
	"slices"

	"seamlint/internal/handoff/play"
	"seamlint/parser/ansible/internal/playbook"
)

// maxDefinitions bounds the definitions of one name that are kept or searched.
const maxDefinitions = 64

// outsidePlay is the depth of a definition that no frame holds.
const outsidePlay = -1

type definition struct {
	*play.Var
	fact      *fact
	uncertain bool
	depth     int32 // of the frame that holds it
}

// definitions collects those of one name, strongest first.
type definitions struct {
	name playbook.Name
	list []definition
	// hider is something unreadable that may beat them all.
	hider       *play.Var
	trustsFiles bool
	// winnerOnly is set when nothing below the first certain definition is wanted.
	winnerOnly bool
}

// settled reports whether weaker layers can no longer change the answer.
func (d *definitions) settled() bool {
	return d.winnerOnly && (d.hider == &someHosts || d.hider == &unreadInventory || len(d.list) > 0 && !d.list[len(d.list)-1].uncertain)
}

func (d *definitions) hide(unreadable *play.Var) {
	if d.hider == nil && len(d.list) == 0 && !d.trustsFiles {
		d.hider = unreadable
	}
}

func (d *definitions) add(table *playbook.Vars, depth int32) {
	if table.MayDefine(d.name) {
		d.search(table, depth)
	}
}

func (d *definitions) search(table *playbook.Vars, depth int32) {
	var buffer [4]*play.Var
	found := table.Find(buffer[:0], d.name.Text)
	if table.Hidden != nil && (len(found) == 0 || !sameLevel(table.Hidden, found[0])) {
		d.hide(table.Hidden)
	}
	for _, v := range found {
		if !slices.ContainsFunc(d.list, func(held definition) bool { return held.Var == v }) && len(d.list) < maxDefinitions {
			d.list = append(d.list, definition{Var: v, depth: depth})
		}
	}
}

// sameLevel reports whether two definitions lie side by side, as a vault does with the file that it feeds.
func sameLevel(a, b *play.Var) bool { return a.Layer == b.Layer && a.Group == b.Group }

// definitions finds a variable in every layer.
func (v *view) definitions(name string) definitions {
	return v.search(definitions{name: playbook.NameOf(name), trustsFiles: v.trustsFiles})
}

// winner finds the definitions that may give a variable its value. They last until the next search.
func (v *view) winner(name string) definitions {
	run := v.play.run
	found := v.search(definitions{name: playbook.NameOf(name), list: run.scratch[:0], trustsFiles: v.trustsFiles, winnerOnly: true})
	run.scratch = found.list
	return found
}

func (v *view) search(found definitions) definitions {
	if read := v.play.run.reads; read != nil {
		read.variables[found.name.Text] = true
	}
	v.play.run.extra.search(&found, outsidePlay)
	frame := v.place.frame
	for at := frame; !v.bare && at.parent != nil; at = at.parent {
		found.add(at.params, at.depth)
	}
	v.addFacts(&found, v.play.run.facts[found.name.Text])
	v.addFacts(&found, v.play.run.unnamed)
	if !v.bare {
		for at := frame; at.parent != nil; at = at.parent {
			found.add(at.keys.Vars, at.depth)
		}
		frame.eachRole(func(role *Role) { found.add(role.Vars, outsidePlay) })
		v.play.roleVars.search(&found, outsidePlay)
		v.play.vars.search(&found, 0)
	}
	v.addHostVars(&found)
	if !v.bare && !found.settled() {
		frame.eachRole(func(role *Role) { found.add(role.Defaults, outsidePlay) })
		v.play.defaults.search(&found, outsidePlay)
	}
	if h := found.hider; h != nil && h != &someHosts && h != &unreadInventory && len(found.list) > 0 && sameLevel(h, found.list[0].Var) {
		found.hider = nil
	}
	return found
}

func (f *Frame) eachRole(visit func(*Role)) {
	for at := f; at.role != nil; at = at.parent {
		if at.role != at.parent.role {
			visit(at.role)
		}
	}
}

func (v *view) addHostVars(found *definitions) {
	if v.host.varying[found.name.Text] || v.host.varying[""] {
		found.hide(&someHosts)
	}
	open := v.host.open && !v.trustsInventory
	for _, table := range slices.Backward(v.host.tables) {
		if open && table.List[0].Layer < play.HostVarsFile {
			found.hide(&unreadInventory)
		}
		found.add(table, outsidePlay)
	}
	if open {
		found.hide(&unreadInventory)
	}
}
