package scope

import (
	"slices"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/jinja"
	"seamlint/parser/ansible/internal/playbook"
)

// Items returns what the loop of the task in a frame visits, and whether that is all.
func (p *Play) Items(frame *Frame, loop *playbook.Loop) (items []value.Value, complete bool) {
	v := p.open(p.common, p.Place(frame), renderSteps)
	defer v.close()
	v.trustsInventory = true
	return v.items(loop)
}

// maxRenderedTurns bounds the turns that RenderTurns tells apart.
const maxRenderedTurns = 256

// RenderTurns implements play.Scope. A loop that is not wholly known, or is too long, gives one result for all turns.
func (p *Play) RenderTurns(task *play.Task, template value.Value) []value.Value {
	frame := p.placeOf(task).frame
	if loop := frame.keys.Loop; loop != nil {
		if items, complete := p.Items(frame, loop); complete && len(items) <= maxRenderedTurns {
			var turns []value.Value
			for _, item := range items {
				if turn := frame.WithItem(loop, item); p.Holds(turn, frame.keys.When.Tests) != value.No {
					turns = append(turns, p.RenderAt(turn, template))
				}
			}
			return turns
		}
	}
	return []value.Value{p.RenderAt(frame, template)}
}

// Turns says whether the loop of the task in a frame runs at all.
func (p *Play) Turns(frame *Frame, loop *playbook.Loop) value.Truth {
	v := p.open(p.common, p.Place(frame), conditionSteps)
	defer v.close()
	v.jinja.KnownOnly = true
	if items, complete := v.items(loop); complete {
		return value.TruthOf(len(items) > 0)
	}
	return value.Maybe
}

func (v *view) items(loop *playbook.Loop) (items []value.Value, complete bool) {
	if loop.Plugin == "first_found" { // which file that is never follows from the names alone
		return []value.Value{value.NewDerived(loop.Var, loop.Over.Span())}, false
	}
	over := v.render(loop.Over)
	if !v.jinja.Spend(len(over.Items()) + len(over.Entries())) {
		over = value.NewOpaque("loop", over.Span())
	}
	items, complete = jinja.Members(over)
	switch loop.Plugin {
	case "list":
		return items, complete
	case "items":
		if over.Kind() == value.String && over.IsKnown() {
			return []value.Value{over}, true
		}
		return v.flatten(items, complete)
	case "dict":
		if over.Kind() == value.Map {
			for i, key := range items {
				items[i] = jinja.KeyValue(key, over.Get(key.String()))
			}
			return items, complete
		}
	}
	return []value.Value{value.NewDerived(loop.Var, over.Span(), over)}, false
}

func (v *view) flatten(nested []value.Value, complete bool) ([]value.Value, bool) {
	var items []value.Value
	for _, item := range nested {
		switch {
		case item.Kind() != value.List:
			items = append(items, item)
		case v.jinja.Spend(len(item.Items())):
			inner, all := jinja.Members(item)
			items, complete = append(items, inner...), complete && all
		default:
			return []value.Value{value.NewOpaque("item", item.Span())}, false
		}
	}
	return items, complete
}

// loopOf returns the frame of the nearest loop that binds a name, unless one turn of it is in view.
func (v *view) loopOf(name string, found definitions) *Frame {
	for at := v.place.frame; at != nil && !v.bare; at = at.parent {
		if at.keys.Loop != nil && at.keys.Loop.Var == name {
			if slices.ContainsFunc(found.list, func(d definition) bool { return d.depth > at.depth }) {
				return nil
			}
			return at
		}
	}
	return nil
}

// anyItem returns the loop variable of a frame, for all turns at once.
func (v *view) anyItem(frame *Frame, at source.Span) value.Value {
	outer := *v
	outer.place.frame = frame
	items, complete := outer.items(frame.keys.Loop)
	if len(items) == 1 && (complete || !items[0].IsKnown()) {
		return items[0]
	}
	if v.jinja.KnownOnly {
		return value.NewOpaque(frame.keys.Loop.Var, at)
	}
	if !complete {
		items = append(items, value.NewOpaque(frame.keys.Loop.Var, at))
	}
	return value.NewOneOf(frame.keys.Loop.Var, at, items...)
}
