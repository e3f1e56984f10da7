package rules

import (
	"fmt"
	"slices"
	"strings"

	"seamlint/internal/handoff"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/result/finding"
	"seamlint/internal/rule"
	"seamlint/internal/source"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

var unreachableHost = rule.Rule{
	ID:          "unreachable-host",
	Summary:     "No route leads from where Ansible runs to a host",
	Level:       finding.Error,
	ExplainedBy: and(variableFaults, "invalid-address"),
	Check: func(p *rule.Pass) {
		for check, launch := range p.PairedLaunches {
			check.Misses(launch.UnreadPlays())
			for _, connection := range launch.Connections {
				checkRoutes(check.For(connection.Hosts...), connection)
			}
		}
	},
}

func checkRoutes(check *rule.Check, connection *handoff.FirstConnection) {
	if len(connection.Hosts) == 0 {
		check.Misses(connection.Untied())
	}
	check.Misses(connection.Launch.IsKnown(connection.Login.Connection.Value))
	if connection.Login.Connection.Value.KnownText() == "aws_ssm" {
		for _, host := range connection.Hosts {
			checkInstanceProfile(check.For(host), host, connection.Login.Connection.At)
		}
	}
	if !connection.OverSSH() {
		return
	}
	if proxy := connection.SSHOptions().Proxy(); proxy != nil && check.Holds(value.Fact(proxy.Literal.IsSet())) {
		check.Report(doubledPercent(connection.Launch, proxy.Literal))
		return
	}
	for _, route := range connection.Routes() {
		check := check.For(route.Host)
		check.Misses(route.Known)
		if route.Proxy != nil && strings.Contains(route.Proxy.Written.Skeleton("?"), "ssm start-session") {
			checkInstanceProfile(check, route.Host, route.Proxy.Written.Span())
		}
		for _, hop := range route.Hops {
			switch {
			case hop.FromConfig && check.Holds(value.Fact(strings.HasPrefix(hop.Address.KnownText(), "$")).And(route.Known)):
				check.Report(finding.Finding{
					Message: fmt.Sprintf("ssh expands no variable in HostName, so it looks up the name %q", hop.Address),
					Primary: at(hop.At, "is taken as it stands"),
					Related: story(launchAt(connection.Launch)),
					Help:    "write the address here, or have Terraform or envsubst generate the file",
				})
			case len(hop.Machines) > 0:
				checkAddress(check, connection, route, hop)
			case hop.IsJump:
				checkJumpAlias(check, connection, route, hop)
			default:
				check.Misses(connection.Launch.Untied(route.Host))
			}
		}
	}
}

func doubledPercent(launch *handoff.Launch, target value.Value) finding.Finding {
	found := finding.Finding{
		Message: fmt.Sprintf("ssh reads %%%% as a plain percent sign, so the ProxyCommand forwards to %q and fails",
			strings.ReplaceAll(target.String(), "%%", "%")),
		Primary: at(target.Span().Or(launch.At), "the host and port are not filled in"),
		Related: story(launchAt(launch)),
		Help:    "write -W %h:%p; only printf needs the signs doubled",
	}
	if written := target.Span(); written.Text() == "%%h:%%p" {
		found.Fix = offer("write %h:%p", needsReview, []finding.Edit{{At: written, Text: "%h:%p"}})
	}
	return found
}

// checkInstanceProfile is only a warning, since a setting of the account can manage instances that have no profile.
func checkInstanceProfile(check *rule.Check, host *handoff.Host, chosenAt source.Span) {
	lacks := host.OnMachine(func(machine *cloud.Machine) value.Answer {
		lacks := value.Fact(machine.Platform == "aws" && !machine.Arg("iam_instance_profile").IsSet())
		lacks = lacks.And(machine.KeepsDefaults(machine.Arg("iam_instance_profile")))
		if template := machine.Arg("launch_template"); template.IsSet() {
			return lacks.And(value.Undecided(source.Gap{At: template.Span(), What: "this launch template", Reason: "the root module does not make it"}))
		}
		return lacks
	})
	if !check.Holds(lacks) {
		return
	}
	machine := host.Machines[0]
	check.Report(finding.Finding{
		Level:   finding.Warning,
		Message: fmt.Sprintf("%s has no instance profile, so Systems Manager cannot connect Ansible to it", machine.Resource.Block.Address),
		Primary: machineAt(machine, "its agent has no role with which to register"),
		Related: story(at(chosenAt, "Ansible connects through Systems Manager"), launchAt(host.Launch)),
		Help:    "set iam_instance_profile to a profile whose role has the policy AmazonSSMManagedInstanceCore",
	})
}

// checkAddress looks at a hop whose machines are known.
func checkAddress(check *rule.Check, connection *handoff.FirstConnection, route *handoff.Route, hop *handoff.Hop) {
	launch, machine := connection.Launch, hop.Machines[0]
	name := machine.Resource.Block.Address
	if hop.IsJump {
		name = "the jump host " + name
	}
	all := func(holds func(*cloud.Machine) bool) bool { return seq.Every(hop.Machines, holds) }
	is := func(kind value.Truth) func(*cloud.Machine) bool {
		return func(machine *cloud.Machine) bool { public, _ := hop.Kind(machine); return public == kind }
	}
	dialled := at(hop.At, "this address is dialled")
	switch {
	case check.Holds(value.Every(hop.Machines, func(machine *cloud.Machine) value.Answer { return lacksAddress(route.Host, machine, hop) })):
		check.Report(finding.Finding{
			Message: fmt.Sprintf("Ansible dials the public address of %s, which gets none", name),
			Primary: machineAt(machine, "has no public address"),
			Related: story(at(missingAddress(machine, hop).At, "none is assigned here"), dialled, launchAt(launch)),
			Help:    "give the machine a public address, or reach its private one through a jump host",
			Cause:   "no public address in " + machine.Resource.Block.Root.Dir,
		})
	case all(is(value.Yes)):
		// A typed address may be a load balancer's.
		isolated := len(hop.Address.Refs()) > 0 && all(func(machine *cloud.Machine) bool { return !machine.Isolated.IsZero() })
		if check.Holds(value.Fact(isolated).And(route.Known)) {
			check.Report(finding.Finding{
				Message: fmt.Sprintf("the subnet of %s has no route to an internet gateway, so its public address does not answer", name),
				Primary: machineAt(machine, "is in a private subnet"),
				Related: story(at(machine.Isolated, "this subnet has no such route"), dialled, launchAt(launch)),
				Help:    "move the machine to a public subnet, or give its subnet a route to an internet gateway",
			})
		}
	case hop.From == nil && all(is(value.No)) && check.Holds(isOutside(connection, route, machine)):
		controller := launch.Step.Controller()
		check.Report(finding.Finding{
			Message: fmt.Sprintf("a hosted runner dials the private address of %s, which the internet does not route", name),
			Primary: at(hop.At, "this address is private"),
			Related: story(at(controller.At, "this runner is outside every private network"), machineAt(machine, "the address is this machine's"), launchAt(launch)),
			Help:    "go through a jump host that has a public address, join the network in an earlier step, or use a runner inside it",
			Subject: machine.Resource.Block.Address,
			Cause:   "private addresses from " + controller.At.String(),
		})
	}
}

// lacksAddress says whether a hop dials an address that the machine does not get.
func lacksAddress(host *handoff.Host, machine *cloud.Machine, hop *handoff.Hop) value.Answer {
	if len(hop.Address.Refs()) == 0 {
		return host.Launch.IsKnown(hop.Address).Not()
	}
	if address := machine.AddressOf(hop.Address); address != nil && address.Optional {
		block := machine.Resource.Block
		return value.Undecided(source.Gap{
			At: block.Header, What: "the public address of " + block.Address, Reason: "whether it gets one depends on a subnet or an argument that is not known",
		})
	}
	lacks := missingAddress(machine, hop) != nil
	// Where the machines are all known and the text is not, a condition picks its lines.
	if lacks && !hop.IsJump && host.Source != nil && !machine.Resource.Block.Open && host.Launch.SourceText(host.Source).IsOpen() {
		return value.Undecided(source.Gap{At: hop.At, What: "this line of the inventory", Reason: "a condition may leave out machines with no address"})
	}
	return value.Fact(lacks)
}

// missingAddress returns the address that a hop dials and that the machine does not get, or nil.
func missingAddress(machine *cloud.Machine, hop *handoff.Hop) *cloud.Address {
	ref, isAttribute := hop.Attribute()
	i := slices.IndexFunc(machine.Missing, func(address cloud.Address) bool { return address.Yields(ref) })
	if !isAttribute || i < 0 || machine.AddressOf(hop.Address) != nil {
		return nil
	}
	return &machine.Missing[i]
}

// localPlatforms may run their machines on the controller itself.
var localPlatforms = []string{"docker", "libvirt", "lxd"}

// isOutside says whether the controller has no way into a machine's private network.
func isOutside(connection *handoff.FirstConnection, route *handoff.Route, machine *cloud.Machine) value.Answer {
	launch := connection.Launch
	switch controller := launch.Step.Controller(); {
	case slices.Contains(localPlatforms, machine.Platform):
		return value.Fact(false)
	case controller.OnInternet:
		return connection.OnInternet().And(route.Known).Unless(launch.TaskConfiguresSSH())
	case !machine.InCloud():
		return value.Fact(false) // a hypervisor's guests are on its owner's own network
	default:
		return value.Undecided(source.Gap{
			At: controller.At.Or(launch.At), What: "the network of " + controller.Kind.String(),
			Reason: "it may or may not lead to the private addresses that Ansible dials",
		})
	}
}

// checkJumpAlias looks for a jump host that is named as the inventory names it. ssh does not read the inventory.
func checkJumpAlias(check *rule.Check, connection *handoff.FirstConnection, route *handoff.Route, hop *handoff.Hop) {
	launch, name := connection.Launch, hop.Address.KnownText()
	if name == "" {
		check.Misses(launch.IsKnown(hop.Address))
		return
	}
	entry := seq.Find(launch.Inventory.Hosts, func(host *play.Host) bool { return host.Name.KnownText() == name })
	if entry == nil || strings.ContainsAny(name, ".:") {
		return
	}
	address := connection.Play.Login(entry, nil).Address
	unknownToSSH := value.Fact(address.IsWritten() && address.Value.KnownText() != name).And(route.Known).Unless(launch.TaskConfiguresSSH())
	level := finding.Error
	if !launch.HomeSSHConfig.NotInJob {
		// Its owner may have taught ssh the name, but hardly an address that each apply works out anew.
		level = finding.Warning
		if len(address.Value.Refs()) == 0 || writesSSHConfig(launch) {
			unknownToSSH = unknownToSSH.And(value.Undecided(source.Gap{
				At: hop.At, What: "the jump host " + name, Reason: "an SSH config outside the repository may define it",
			}))
		}
	}
	if check.Holds(unknownToSSH) {
		check.Report(finding.Finding{
			Level:   level,
			Message: fmt.Sprintf("the jump host %q is a name in the inventory, which ssh does not read, so it cannot be resolved", name),
			Primary: at(hop.At, "ssh looks this name up itself"),
			Related: story(at(entry.Name.Span(), "only Ansible knows the name"), launchAt(launch)),
			Help:    fmt.Sprintf("give its user and address, as in ProxyJump=USER@{{ hostvars['%s'].ansible_host }}", name),
		})
	}
}

// writesSSHConfig reports whether anything writes the user's SSH config, or Terraform a file for it to include.
func writesSSHConfig(launch *handoff.Launch) bool {
	isPart := func(file *overlay.Written) bool {
		return file.Path.Under(value.Home) && strings.Contains(file.Content.Skeleton(""), "Host ")
	}
	return launch.Model.Effects.Writer(handoff.HomeSSHConfig) != nil || slices.ContainsFunc(launch.Flow.Disk.Written(), isPart)
}
