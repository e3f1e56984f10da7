package handoff

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/reader/ssh"
	"seamlint/internal/source"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

// HomeSSHConfig is the configuration that ssh reads unless it is given another.
const HomeSSHConfig = value.Home + "/.ssh/config"

// Route is the way from the controller to one host.
type Route struct {
	Host *Host
	// Proxy is what ssh connects through, or nil.
	Proxy *ssh.Proxy
	// Hops holds the connections that are known to be opened: to the first jump host, if any, and then to the host.
	// A tunnel that is not ssh has none.
	Hops []*Hop
	// Known says whether all that could change the route is read. It is never no.
	Known value.Answer
}

// Hop is one TCP connection on a route.
type Hop struct {
	// Address is what is dialled, and At where that is written.
	Address, Port value.Value
	At, PortAt    source.Span
	// Machines holds the machine that answers, or those among which it is.
	Machines []*cloud.Machine
	// FromConfig is set when the address is the HostName of an SSH config.
	FromConfig bool
	// IsJump is set when it goes to a jump host. From is the hop before it, or nil when the controller opens it.
	IsJump bool
	From   *Hop
}

// Routes returns the route to each host of a connection over SSH.
func (c *FirstConnection) Routes() []*Route { return c.routes.Get(c.findRoutes) }

func (c *FirstConnection) findRoutes() (routes []*Route) {
	if len(c.Hosts) == 0 {
		return nil
	}
	options := c.SSHOptions()
	for _, host := range c.Hosts {
		login := host.Login
		if len(host.Machines) > 0 {
			login = c.Play.Login(host.Host, c.Task)
		}
		routes = append(routes, c.Launch.routeTo(host, login, options))
	}
	return routes
}

// SSHOptions returns what ssh's command line holds.
func (c *FirstConnection) SSHOptions() ssh.Options {
	return c.sshOptions.Get(func() ssh.Options { return sshOptions(c.Login) })
}

func sshOptions(login play.Login) ssh.Options {
	texts := make([]value.Value, len(login.SSHArgs))
	for i, args := range login.SSHArgs {
		texts[i] = args.Value
	}
	options := ssh.ReadArguments(texts...)
	options.Unread = options.Unread.Or(options.Destination) // a word that is no option
	return options
}

func (l *Launch) routeTo(host *Host, login play.Login, options ssh.Options) *Route {
	route := &Route{Host: host, Known: value.Fact(true)}
	last := &Hop{
		Address: login.Address.Value, At: login.Address.At.Or(host.Name.Span()),
		Port: login.Port.Value, PortAt: login.Port.At, Machines: host.Machines,
	}
	options = route.configure(l, last, options)
	if port := options.Get("port"); port.IsSet() {
		if login.Port.IsWritten() && port.String() != last.Port.String() {
			port = value.NewOneOf("the port", port.Span(), port, last.Port) // which comes first depends on the setting
		}
		last.Port, last.PortAt = port, port.Span()
	}
	switch route.Proxy = options.Proxy(); {
	case route.Proxy == nil:
		route.Hops = []*Hop{last}
	case route.Proxy.Host.IsSet():
		jump := &Hop{Address: route.Proxy.Host, At: route.Proxy.Written.Span().Or(l.At), IsJump: true}
		jump.Machines = l.machinesAt(jump.Address)
		jumpOptions := route.configure(l, jump, route.Proxy.Options)
		jump.Port, jump.PortAt = jumpOptions.Get("port").Or(value.Literal("22")), jumpOptions.Get("port").Span()
		// Of a longer chain, only the hop that the controller opens is followed.
		if further := jumpOptions.Proxy(); further == nil {
			route.Hops = []*Hop{jump}
		}
		if last.From = jump; route.Proxy.Chained {
			last.From = &Hop{IsJump: true}
		}
		route.Hops = append(route.Hops, last)
	}
	return route
}

// configure applies the configuration file that a hop's options name, which may give the hop another address.
func (r *Route) configure(l *Launch, hop *Hop, options ssh.Options) ssh.Options {
	config, known := l.sshConfig(options.Get(ssh.ConfigFile))
	var within []netip.Prefix
	if config != nil && len(hop.Machines) == 1 {
		if public, _ := hop.Kind(hop.Machines[0]); public == value.No {
			within = hop.Machines[0].Subnets
		}
	}
	options = options.Under(config, hop.Address, within...)
	if name := options.Get("hostname"); name.IsSet() && !strings.Contains(name.Skeleton(""), "%") {
		hop.Address, hop.At, hop.Machines, hop.FromConfig = name, name.Span().Or(hop.At), l.machinesAt(name), true
	}
	if r.Known = r.Known.And(known); options.Unread.IsKnown() {
		r.Known = r.Known.And(value.Undecided(source.Gap{At: options.Unread.Span().Or(l.At), What: "this option of ssh", Reason: "it is not followed"}))
	} else if options.Unread.IsSet() {
		r.Known = r.Known.And(l.Unknown(options.Unread))
	}
	return options
}

// sshConfig reads the file that -F names, or else the one that the flow has written in the home directory. It gives
// nil when there is none to read.
func (l *Launch) sshConfig(named value.Value) (*ssh.Config, value.Answer) {
	entry := l.HomeSSHConfig
	switch text := named.KnownText(); {
	case text == "/dev/null" || text == "none", !named.IsSet() && (entry.State != overlay.File || entry.NotInJob):
		return nil, value.Fact(true)
	case named.IsSet():
		entry = l.Flow.Disk.Lookup(l.Step.Dir.ResolveHome(named))
	}
	if entry.State != overlay.File {
		reason := cmp.Or(entry.Reason, "it is not there")
		return nil, value.Undecided(source.Gap{At: named.Span().Or(l.At), What: "the SSH config " + entry.Path.String(), Reason: reason})
	}
	return l.sshConfigs.Get(entry.Path, func() *ssh.Config { return ssh.ReadConfig(entry.Content()) }), value.Fact(true)
}

// ConfiguredMachines returns the machines to which an SSH config sends ssh for a host's name.
func (l *Launch) ConfiguredMachines(host *Host) []*cloud.Machine {
	if !host.Login.OverSSH() || l.HomeSSHConfig.State != overlay.File && !strings.Contains(host.Login.SSHLine(), "-F") {
		return nil
	}
	hop := &Hop{Address: host.Login.Address.Value}
	new(Route).configure(l, hop, sshOptions(host.Login))
	return hop.Machines
}

// machinesAt returns the machines that an address refers to or equals.
func (l *Launch) machinesAt(address value.Value) []*cloud.Machine {
	var machines []*cloud.Machine
	for _, root := range l.Roots {
		if _, isLiteral := Literal(address); isLiteral {
			machines = append(machines, seq.Filter(root.Machines, func(machine *cloud.Machine) bool { return machine.AddressOf(address) != nil })...)
		} else {
			machines = append(machines, root.MachinesIn(address)...)
		}
	}
	return machines
}

// Literal returns the IP address that a value spells out.
func Literal(address value.Value) (netip.Addr, bool) {
	literal, err := netip.ParseAddr(ec2Name.ReplaceAllString(address.KnownText(), "$1.$2.$3.$4"))
	return literal, err == nil
}

// Attribute returns the one computed attribute that the hop dials.
func (h *Hop) Attribute() (value.Ref, bool) {
	if symbol := h.Address.Symbol(); symbol != nil && symbol.Kind == value.Attribute {
		return symbol.Ref, true
	}
	return value.Ref{}, false
}

// Kind says whether the hop goes to a public address of a machine, and whether to an IPv6 one.
func (h *Hop) Kind(machine *cloud.Machine) (public, ipv6 value.Truth) {
	if literal, isLiteral := Literal(h.Address); isLiteral {
		if !literal.IsGlobalUnicast() || overlayNetwork.Contains(literal) {
			return value.Maybe, value.TruthOf(literal.Is6())
		}
		return value.TruthOf(!literal.IsPrivate()), value.TruthOf(literal.Is6())
	}
	if _, isAttribute := h.Attribute(); isAttribute {
		if address := machine.AddressOf(h.Address); address != nil {
			return address.Public, value.TruthOf(address.IPv6)
		}
	}
	return value.Maybe, value.Maybe
}

// OnInternet says whether the controller is outside every private network when it connects. It is no for any
// controller but a hosted job whose network is known.
func (c *FirstConnection) OnInternet() value.Answer {
	step := c.Launch.Step
	if !step.Controller().OnInternet {
		return value.Fact(false)
	}
	return c.joinsNetwork.Get(func() value.Answer {
		inJob := seq.Filter(slices.Concat(c.Launch.Before.Events, c.Opening), func(event *Event) bool {
			return event.Step.Job == nil || event.Step.Job == step.Job
		})
		return value.Any(inJob, func(event *Event) value.Answer { return event.Is(JoinsNetwork) })
	}).Not()
}

var sshConfigName = lazyre.New(`\.ssh/config|ssh_config|/etc/hosts`)

// TaskConfiguresSSH says whether this launch or an earlier one of its flow has a task on the controller that edits
// what ssh knows of hosts. It is never yes, since the edit is not read.
func (l *Launch) TaskConfiguresSSH() value.Answer {
	return l.taskConfiguresSSH.Get(func() value.Answer {
		task := l.sshTask()
		for _, event := range l.Before.Events {
			if task == nil && event.Kind == Launched {
				task = event.Launch.sshTask()
			}
		}
		if task == nil {
			return value.Fact(false)
		}
		return value.Undecided(source.Gap{At: task.Place(), What: "what this task tells ssh", Reason: "the edit is not followed"})
	})
}

func (l *Launch) sshTask() *play.Task {
	return l.ownSSHTask.Get(func() *play.Task {
		for _, p := range l.Plays {
			for _, task := range p.Tasks {
				if (p.Local || task.SentToController) && sshConfigName.MatchString(task.Module+task.Args.String()) {
					return task
				}
			}
		}
		return nil
	})
}
