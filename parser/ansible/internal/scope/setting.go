package scope

import (
	"cmp"
	"path"
	"slices"

	"seamlint/internal/handoff/play"
	"seamlint/internal/source"
	"seamlint/internal/value"
	"seamlint/parser/ansible/internal/config"
	"seamlint/parser/ansible/internal/jinja"
)

// candidate is one definition of a setting, and the depth of the frame that holds it.
type candidate struct {
	play.Setting
	depth int32
}

// resolution is the setting that wins, and every definition from the play and its variables, strongest first.
type resolution struct {
	play.Setting
	candidates []candidate
}

// depth is that of the frame that holds the winner.
func (r resolution) depth() int32 {
	if len(r.candidates) == 0 {
		return outsidePlay
	}
	return r.candidates[0].depth
}

func (v *view) resolve(o *option) resolution {
	candidates, hider := v.fromVariables(o)
	candidates = v.addKeywords(candidates, o)
	outer := v.play.run.outerSettings(o)
	settings := outer
	if len(candidates) > 0 {
		settings = make([]play.Setting, 0, len(candidates)+len(outer))
		for _, c := range candidates {
			settings = append(settings, c.Setting)
		}
		settings = append(settings, outer...)
	}
	if o == address && len(settings) == 0 {
		return resolution{Setting: v.nameAsAddress(hider)}
	}
	return resolution{v.play.run.settle(o, settings, hider), candidates}
}

// nameAsAddress falls back to the host's name. An unreadable file that hosts share cannot give each an address.
func (v *view) nameAsAddress(hider *play.Var) play.Setting {
	name := v.magic("inventory_hostname")
	if hider != nil && isHostLayer(hider.Layer) {
		name = value.NewDerived("ansible_host", name.Span(), name)
	}
	return play.Setting{Value: name, Name: "inventory_hostname"}
}

// fromVariables returns the variables that set an option, strongest first. A later name wins at any level.
func (v *view) fromVariables(o *option) (candidates []candidate, hider *play.Var) {
	for _, name := range slices.Backward(o.variables) {
		found := v.definitions(name)
		if len(candidates) == 0 {
			hider = found.hider
		}
		for i, d := range found.list {
			v.hiddenBy = nil
			rendered := v.valueOf(found.list[i:])
			if v.hiddenBy != nil && !rendered.IsKnown() {
				rendered = rendered.At(v.play.run.causeOf(v.hiddenBy))
			}
			if rendered.Kind() == value.Null || jinja.IsOmit(rendered) {
				break // it unsets this name, whatever weaker definitions say
			}
			setting := play.Setting{Value: rendered, Layer: d.Layer, Name: name, At: d.Value.Span().Or(d.At), Base: v.play.run.inv.Dir}
			candidates = append(candidates, candidate{setting, d.depth})
		}
	}
	return candidates, hider
}

func (v *view) addKeywords(candidates []candidate, o *option) []candidate {
	for at := v.place.frame.anchor; at != nil && len(o.keywords) > 0; at = at.outerAnchor() {
		for _, name := range slices.Backward(o.keywords) {
			// On a task, user is a module.
			if written := at.keys.All.Get(name); written.IsSet() && (name != "user" || at.parent == nil) {
				candidates = append(candidates, v.keyword(at, name, written))
			}
		}
	}
	return candidates
}

func (f *Frame) outerAnchor() *Frame {
	if f.parent == nil {
		return nil
	}
	return f.parent.anchor
}

func (v *view) keyword(at *Frame, name string, written value.Value) candidate {
	return candidate{
		play.Setting{Value: v.render(written), Layer: at.layer, Name: name, At: written.Span(), Base: v.play.run.inv.Dir}, at.depth,
	}
}

// outerSettings returns what flags, the environment and ansible.cfg say of an option, strongest first.
func (r *Run) outerSettings(o *option) []play.Setting {
	if r.reads != nil && len(o.Env) > 0 {
		r.reads.options[o] = true
	}
	settings, ok := r.outer[o]
	if ok || len(o.Env) == 0 {
		return settings
	}
	if o.given != nil {
		if given := o.given(&r.inv.Options); given.IsSet() {
			settings = append(settings, play.Setting{Value: given, Layer: play.Flag, Name: o.flag, At: given.Span(), Base: r.inv.Dir})
		}
	}
	if found := config.Lookup(r.config, r.inv, o.Option); found.Value.IsSet() {
		losers := found.Losers
		found.Losers = nil
		settings = append(append(settings, found), losers...)
	}
	if asks := config.Lookup(r.config, r.inv, o.asks); asks.Value.Truth() == value.Yes {
		settings = append(settings, asks)
	}
	r.outer[o] = slices.Clip(settings)
	return r.outer[o]
}

// settle picks the winner of settings that are in order, unless something that cannot be read may beat it.
func (r *Run) settle(o *option, settings []play.Setting, hider *play.Var) play.Setting {
	winner := play.Setting{Value: o.fallback}
	if len(settings) > 0 {
		winner = settings[0]
		winner.Losers = settings[1:]
	}
	if o.isSwitch && winner.Value.IsKnown() && winner.Value.Truth() == value.Maybe {
		winner.Value = value.NewBool(false, winner.At) // as Ansible reads "True # comment"
	}
	switch {
	case hider != nil:
		return play.Setting{Value: value.NewDerived(o.variables[0], r.causeOf(hider), winner.Value), Name: o.variables[0], Losers: settings}
	case r.inv.Options.Partial && o.given != nil && winner.Layer < play.Flag && (o != become || winner.Value.Truth() != value.Yes):
		gap := r.inv.PartialGap()
		r.library.Repo.NoteGap(gap)
		return play.Setting{Value: value.NewOpaque(o.flag, gap.At), Name: o.flag, Losers: settings}
	}
	return winner
}

// gapOf says why a definition cannot be read.
func (r *Run) gapOf(hider *play.Var) source.Gap {
	gap := *cmp.Or(hider.Unread, &source.Gap{At: hider.At, What: "the variables that are set here", Reason: "their names are not known"})
	if hider == &unreadInventory && r.inventory.OpenVars {
		gap = r.inventory.VarsGap
	} else if hider == &unreadInventory && r.inventory.OpenGroups {
		gap = r.inventory.ListsAllGroups().Gaps()[0]
	}
	gap.At = gap.At.Or(r.inv.At)
	return gap
}

// causeOf returns the place of what hides a setting, and records the gap there.
func (r *Run) causeOf(hider *play.Var) source.Span {
	gap := r.gapOf(hider)
	if hider != &someHosts {
		r.library.Repo.NoteGap(gap)
	}
	return gap.At
}

// Login implements play.Scope.
func (p *Play) Login(host *play.Host, task *play.Task) play.Login {
	v := p.open(p.host(host), p.placeOf(task), renderSteps)
	defer v.close()
	login := v.basicLogin()
	login.Address, login.Password = v.resolve(address).Setting, v.resolve(password).Setting
	login.Interpreter, login.Retries = v.resolve(interpreter).Setting, v.resolve(retries).Setting
	login.HostKeyChecking = v.resolve(hostKeyChecking).Setting
	for _, o := range sshArgs {
		if args := v.resolve(o).Setting; args.Value.IsSet() {
			login.SSHArgs = append(login.SSHArgs, args)
		}
	}
	if program := v.resolve(sshProgram).Setting; program.IsWritten() && path.Base(program.Value.KnownText()) != "ssh" {
		program.Value = value.NewOpaque("what "+program.Value.String()+" adds", program.At)
		login.SSHArgs = append(login.SSHArgs, program)
	}
	return login
}

// BasicLogin implements play.Scope.
func (p *Play) BasicLogin(host *play.Host, task *play.Task) play.Login {
	v := p.open(p.host(host), p.placeOf(task), renderSteps)
	defer v.close()
	return v.basicLogin()
}

func (v *view) basicLogin() play.Login {
	return play.Login{
		Connection: shortPlugin(v.resolve(connection).Setting),
		Port:       v.resolve(port).Setting,
		User:       v.resolve(user).Setting,
		Key:        v.resolve(privateKey).Setting,
	}
}

func shortPlugin(setting play.Setting) play.Setting {
	name := setting.Value.KnownText()
	short := play.Unqualified(name)
	if short == "smart" || short == "paramiko" || short == "paramiko_ssh" {
		short = "ssh"
	}
	if short != name {
		setting.Value = value.NewText(short, setting.Value.Span())
	}
	return setting
}
