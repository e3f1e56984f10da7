package scope

import (
	"cmp"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/playbook"
)

// Role is a role's place and variables.
type Role struct {
	Name           string
	Dir            value.Path
	Defaults, Vars *playbook.Vars
}

// Frame is a play, role entry, import, include, block or task, with all that is around it.
type Frame struct {
	parent *Frame
	// anchor is the nearest frame that affects the login. Tasks that share one run at the same place as the same user.
	anchor *Frame
	// condition is the nearest frame that may be skipped.
	condition *Frame
	keys      *playbook.Keys
	role      *Role          // the nearest
	params    *playbook.Vars // these beat facts
	via       *source.Span
	depth     int32
	layer     play.Layer
}

// Nested describes a frame inside another.
type Nested struct {
	Keys        *playbook.Keys
	Params      *playbook.Vars
	Role        *Role
	Via         *source.Span
	IsTask      bool
	Conditional bool
}

// NoKeys is the keywords of a frame that nobody wrote.
var NoKeys = &playbook.Keys{}

// Enter returns the frame inside f, which is f itself when that would add nothing.
func (f *Frame) Enter(nested Nested) *Frame {
	keys := nested.Keys
	affectsLogin := keys.AffectsLogin || eitherAffectsLogin(keys.Vars, nested.Params) ||
		nested.Role != nil && eitherAffectsLogin(nested.Role.Defaults, nested.Role.Vars)
	if !affectsLogin && keys.Vars == nil && keys.Loop == nil && !keys.Environment.IsSet() && !keys.RunsOnce &&
		nested.Params == nil && nested.Role == nil && nested.Via == nil && !nested.Conditional {
		return f
	}
	inner := &Frame{
		parent: f, anchor: f.anchor, condition: f.condition, keys: keys, role: f.role, params: nested.Params,
		via: cmp.Or(nested.Via, f.via), depth: f.depth + 1, layer: play.ScopeKeyword,
	}
	if affectsLogin {
		inner.anchor = inner
	}
	if nested.Conditional {
		inner.condition = inner
	}
	if nested.Role != nil {
		inner.role = nested.Role
	}
	if nested.IsTask {
		inner.layer = play.TaskKeyword
	}
	return inner
}

// WithItem returns the frame of one turn of a loop.
func (f *Frame) WithItem(loop *playbook.Loop, item value.Value) *Frame {
	bound := playbook.NewVars([]play.Var{{Name: loop.Var, Value: item, Layer: play.TaskVar}})
	return f.Enter(Nested{Keys: NoKeys, Params: bound})
}

// Role returns the role that holds the frame, or nil.
func (f *Frame) Role() *Role { return f.role }

func eitherAffectsLogin(a, b *playbook.Vars) bool {
	return a != nil && a.AffectsLogin || b != nil && b.AffectsLogin
}

// within reports whether f is outer or lies inside it. Everything lies inside nil.
func (f *Frame) within(outer *Frame) bool {
	for f != nil && f != outer {
		f = f.parent
	}
	return f == outer
}

// Place is a moment in a play: a frame, and the facts that are set by then.
type Place struct {
	frame        *Frame
	clock, epoch int32
}

// Via implements play.Context.
func (p *Place) Via() source.Span { return *cmp.Or(p.frame.via, &source.Span{}) }

// Place returns the present moment in a frame.
func (p *Play) Place(frame *Frame) Place { return Place{frame, p.run.clock, p.run.epoch} }

func (p *Play) placeOf(task *play.Task) Place {
	if task != nil {
		if place, ok := task.Context.(*Place); ok {
			return *place
		}
	}
	return p.start
}

// IsConditional reports whether the frame, or one around it, may be skipped.
func (f *Frame) IsConditional() bool { return f.condition != nil }
