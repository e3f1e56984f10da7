package handoff

import (
	"path"
	"slices"
	"strings"

	"seamlint/internal/handoff/flow"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/reader/ssh"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// Identities is the keys that ssh finds on the controller when a launch starts.
type Identities struct {
	// Named holds the files that its logins name, as they were at that time.
	Named map[value.Path]overlay.Entry
	// Installed holds what a hosted job has put in ~/.ssh, or at a path that is not known.
	Installed []*overlay.Written
}

var defaultIdentity = lazyre.New(`/\.ssh/id_(rsa|dsa|ecdsa|ed25519)(_sk)?$`)

// IsDefaultIdentity reports whether ssh tries a file when it is given none.
func IsDefaultIdentity(file value.Path) bool { return defaultIdentity.MatchString(string(file)) }

// KeyFile returns the file that a step has written and that a login uses, or nil.
func (i Identities) KeyFile(login play.Login) *overlay.Written {
	if login.Key.Value.IsSet() {
		return i.Named[login.Key.Path()].Written
	}
	if found := seq.Filter(i.Installed, func(file *overlay.Written) bool { return IsDefaultIdentity(file.Path) }); len(found) == 1 {
		return found[0]
	}
	return nil
}

// KeyFile returns that of the connection's login.
func (c *FirstConnection) KeyFile() *overlay.Written { return c.Launch.Identities.KeyFile(c.Login) }

// HasPassword says whether the connection may log in with a password.
func (c *FirstConnection) HasPassword() value.Answer {
	if password := c.Login.Password; !password.IsWritten() && !password.Value.IsKnown() {
		return c.Launch.IsKnown(password.Value).Not()
	}
	return value.Fact(true)
}

// SSHOption says whether ssh is told any of some keywords, which are in lower case, by its command line or its
// configuration file.
func (c *FirstConnection) SSHOption(keywords ...string) value.Answer {
	l, options := c.Launch, c.SSHOptions()
	config, read := l.sshConfig(options.Get(ssh.ConfigFile))
	options = options.Under(config, c.Login.Address.Value)
	if slices.ContainsFunc(keywords, func(keyword string) bool { return options.Get(keyword).IsSet() }) {
		return value.Fact(true)
	}
	for _, keyword := range keywords {
		options.Unread = options.Unread.Or(config.Mentions(keyword)) // its pattern may match
	}
	if options.Unread.IsSet() {
		return value.Undecided(source.Gap{At: options.Unread.Span().Or(l.At), What: "this option of ssh", Reason: "it is not followed"})
	}
	if other := seq.Find(l.Identities.Installed, func(file *overlay.Written) bool {
		return file.Path.Base() == "config" && file.Path != HomeSSHConfig
	}); other != nil {
		return value.Undecided(source.Gap{
			At: other.At, What: "the SSH config " + other.Path.String(), Reason: "it may be the one in the home folder",
		})
	}
	return read.Not()
}

// HasOtherLogin says whether the connection has a way in besides its key file: a password, an agent, or a key
// or certificate in ssh's own options.
func (c *FirstConnection) HasOtherLogin() value.Answer {
	return c.HasPassword().Or(c.SSHOption("identityfile", "certificatefile", "identityagent"), c.hasAgent(), c.isHandedLogin())
}

// isHandedLogin says whether Ansible is given a key to load itself, an agent's socket, or a password by sshpass.
func (c *FirstConnection) isHandedLogin() value.Answer {
	env := c.Launch.Step.Env
	return value.Fact(env.Get("ANSIBLE_PRIVATE_KEY").IsSet() || env.Get("SSH_AUTH_SOCK").IsSet() ||
		strings.Contains(c.Launch.At.Text(), "sshpass ") ||
		slices.ContainsFunc([]string{"ansible_private_key", "ansible_ssh_private_key"}, func(name string) bool {
			return c.Play.Variable(c.Sample, c.Task, name).IsWritten()
		}))
}

// grantsAccess matches the names of actions that may well set up a way to log in.
var grantsAccess = lazyre.New(`(?i)ssh|key|secret|vault|tailscale|teleport`)

// hasAgent says whether a step has put a key in an agent. A hosted job has none from other jobs.
func (c *FirstConnection) hasAgent() value.Answer {
	step := c.Launch.Step
	if step.Controller().Kind != flow.Hosted {
		return c.Follows(AddsKey)
	}
	return value.Any(slices.Concat(c.Launch.Before.Events, c.Opening), func(event *Event) value.Answer {
		switch {
		case event.Step.Job != nil && event.Step.Job != step.Job:
			return value.Fact(false)
		case event.Kind == Unread && event.Step.Assumed&value.ThirdPartyKeepsOut != 0 && !grantsAccess.MatchString(event.What):
			return value.Fact(false).Assuming(value.ThirdPartyKeepsOut)
		}
		return event.Is(AddsKey)
	})
}

// PublicKey is where one of a machine's authorized keys comes from. The zero PublicKey is from nowhere known.
type PublicKey struct {
	Value value.Value
	// Maker is the resource that generates its pair.
	Maker value.Ref
	// File is the file that Terraform reads it from, and Named is where that is written.
	File  value.Path
	Named value.Value
}

// PublicKeysOf returns the keys that a machine is given. The text of every public key starts with AAAA, which tells
// one key from a list that holds it among others.
func PublicKeysOf(machine *cloud.Machine) []PublicKey {
	var keys []PublicKey
	for _, text := range machine.Keys {
		for _, line := range text.Split("\n") {
			dir := machine.Resource.Block.Root.WorkDir
			switch count := strings.Count(" "+line.Skeleton(" AAAA"), " AAAA"); {
			case count > 1:
				for _, part := range line.Unknowns() {
					keys = append(keys, PublicKeyIn(part, dir))
				}
				keys = append(keys, PublicKey{Value: line})
			case strings.TrimSpace(line.Skeleton("?")) != "":
				keys = append(keys, PublicKeyIn(line, dir))
			}
		}
	}
	return keys
}

// PublicKeyIn tells where a text comes from, if it is a public key. Terraform reads files from dir.
func PublicKeyIn(text value.Value, dir value.Path) PublicKey {
	key := PublicKey{Value: text}
	symbols := text.Symbols()
	if len(symbols) == 0 {
		if name := text.Written().Path(); path.Ext(name) == ".pub" {
			key.File, key.Named = value.RepoPath(name), text
		}
		return key
	}
	if slices.ContainsFunc(symbols, func(symbol *value.Symbol) bool { return symbol.Kind == value.OneOf }) {
		return key
	}
	if refs := text.Refs(); len(refs) == 1 && strings.HasPrefix(refs[0].Attr, "public_key") &&
		strings.Contains(refs[0].Resource, "tls_private_key.") {
		key.Maker = value.Ref{Root: refs[0].Root, Resource: refs[0].Resource}
	} else if read := seq.Filter(symbols, func(symbol *value.Symbol) bool { return strings.HasPrefix(symbol.Name, "file(") }); len(read) == 1 {
		if named := read[0].From[0]; named.IsKnown() {
			key.File, key.Named = dir.ResolveHome(named), named
		}
	}
	return key
}

// PrivateHalves returns the files to which Terraform or a step writes the private key of a generated pair.
func (m *Model) PrivateHalves(public PublicKey, written []WrittenKey) []*overlay.Written {
	var files []*overlay.Written
	for _, key := range written {
		if key.Maker != nil && key.File.Resource != nil && key.Maker.Ref() == public.Maker {
			files = append(files, key.File)
		}
	}
	if private, isPublic := strings.CutSuffix(string(public.File), ".pub"); isPublic {
		if file := m.Effects.Writer(value.Path(private)); !file.GeneratedKey().IsZero() {
			files = append(files, file)
		}
	}
	return files
}
