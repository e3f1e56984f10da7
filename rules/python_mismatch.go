package rules

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"sync"

	"seamlint/internal/handoff"
	"seamlint/internal/handoff/play"
	"seamlint/internal/reader/cloud"
	"seamlint/internal/reader/guest"
	"seamlint/internal/result/finding"
	"seamlint/internal/rule"
	"seamlint/internal/source/lazyre"
	"seamlint/internal/source/seq"
	"seamlint/internal/value"
)

var pythonMismatch = rule.Rule{
	ID:          "python-mismatch",
	Summary:     "The machine lacks the Python that Ansible needs",
	Level:       finding.Error,
	ExplainedBy: variableFaults,
	Check: func(p *rule.Pass) {
		for check, connection := range p.Connections {
			if wrong, fault := firstPythonFault(connection); check.Holds(fault) {
				check.Report(describePythonFault(wrong))
			} else if wrong, fault := firstPackageFault(connection); check.Holds(fault) {
				check.Report(describePythonFault(wrong))
			}
		}
		for check, launch := range p.Launches {
			mayLeak := sync.OnceValue(func() bool { return slices.ContainsFunc(launch.Plays, definesLeakingInterpreter) })
			for local := range launch.LocalTasks {
				if !check.Holds(value.Fact(mayLeak())) {
					break
				}
				interpreter := local.Play.Variable(local.For, local.Task, interpreterVariable)
				if check.Holds(value.Fact(leaks(local.Play, interpreter.Layer) && versionOf(interpreter) != "" && local.Task.NeedsPython())) {
					check.Report(finding.Finding{
						Level: finding.Note,
						Message: fmt.Sprintf("interpreter %s also applies to a task on the controller, which fails unless it has that Python too",
							interpreter.Value),
						Primary: at(interpreter.At, ""),
						Related: story(taskAt(local.Task, "this runs on the controller")),
						Help:    "set the interpreter in the inventory or in group_vars",
					})
				}
			}
		}
	},
}

const interpreterVariable = "ansible_python_interpreter"

// leaks reports whether a variable that is meant for a play's hosts also applies to its tasks on the controller.
func leaks(p *play.Play, layer play.Layer) bool {
	return layer == play.ExtraVar || layer == play.PlayVar && !p.Local
}

func definesLeakingInterpreter(p *play.Play) bool {
	return slices.ContainsFunc(p.Definitions(nil, interpreterVariable), func(v play.Var) bool { return leaks(p, v.Layer) })
}

func describePythonFault(fault pythonFault) finding.Finding {
	image, machine := fault.Machine.Image.String(), fault.Machine
	found := finding.Finding{Related: story(at(machine.Image.At, "the image is "+image), taskAt(fault.Task, "this needs Python"))}
	switch {
	case fault.NoPython:
		found.Message = fmt.Sprintf("the image of %s has no Python and nothing installs it, so every module fails",
			machine.Resource.Block.Address)
		found.Primary = at(machine.Image.At, "has no Python")
		found.Help = "install python3 in the image, or with a raw task in a first play that gathers no facts"
	case fault.ForPackages:
		found.Message = fmt.Sprintf("ansible-core %s needs Python %s or later, but the package manager of %s has bindings only for %s, so %s fails",
			fault.Core.Version, fault.Minimum, image, fault.Version, fault.Task.Module)
		found.Primary = at(fault.Core.At, "too new for this machine")
		found.Help = "pin ansible-core 2.16, or move to a newer release of the OS; installing a newer Python does not help"
	case fault.Core != nil:
		found.Message = fmt.Sprintf("ansible-core %s needs Python %s or later on its hosts, but on %s it gets %s",
			fault.Core.Version, fault.Minimum, image, fault.Version)
		found.Primary = at(fault.Core.At, "too new for this machine")
		found.Help = "pin an older ansible-core, or move to a newer release of the OS"
	default:
		found.Message = fmt.Sprintf("%s has no %s, so every module fails", image, fault.Interpreter.Value)
		found.Primary = at(fault.Interpreter.At, "not on the image")
		found.Help = "use the Python of the image, or install this one first"
		if version, known := machine.Python(); known {
			found.Help = "the image has Python " + version + "; use that, or install this one first"
		}
	}
	if !fault.NoPython {
		found.Environment = environmentOfImage(machine)
	}
	found.Related = append(found.Related, defaultsBehind(machine.Image.Name)...)
	return found
}

var (
	versionedPython = lazyre.New(`python(\d+\.\d+)$`)
	pythonWord      = lazyre.New(`(?i)python|pypy|\{\{`)
)

// versionOf returns the version that an interpreter's path names, or "".
func versionOf(interpreter play.Setting) string {
	if match := versionedPython.FindStringSubmatch(interpreter.Value.Skeleton("?")); match != nil {
		return match[1]
	}
	return ""
}

// pythonFault is why Ansible's modules cannot run on a machine.
type pythonFault struct {
	Machine *cloud.Machine
	// Task is the first that needs Python, and Interpreter is the setting under which it runs.
	Task        *play.Task
	Interpreter play.Setting
	// NoPython is set when there is none at all.
	NoPython bool
	// Core is set when Version is older than the Minimum of that ansible-core.
	Core             *handoff.CorePin
	Version, Minimum string
	// ForPackages is set when Version is that of the package manager, whatever else is installed.
	ForPackages bool
}

// firstPythonFault finds that of a connection's machines.
func firstPythonFault(connection *handoff.FirstConnection) (wrong pythonFault, fault value.Answer) {
	p, task, needed := firstPythonTask(connection)
	if !needed.IsYes() {
		return wrong, needed
	}
	interpreter := p.Login(connection.Sample, task).Interpreter
	if known := connection.Launch.IsKnown(interpreter.Value); !known.IsYes() {
		return wrong, known
	}
	_, fault = connection.AnyHost(func(host *handoff.Host) value.Answer {
		return host.OnMachine(func(machine *cloud.Machine) value.Answer {
			wrong = pythonFault{Machine: machine, Task: task, Interpreter: interpreter}
			if lacks := wrong.holds(connection.Launch.Core); !lacks.IsYes() {
				return lacks
			}
			adds := addsPython
			if wrong.NoPython {
				adds = addsFirstPython
			}
			return machine.KeepsDefaults(machine.Image.Name, interpreter.Value).Unless(connection.Prepared(machine, task, adds))
		})
	})
	return wrong, fault
}

// firstPackageFault finds a task that needs yum or dnf where they serve only a Python that is too old.
func firstPackageFault(connection *handoff.FirstConnection) (wrong pythonFault, fault value.Answer) {
	core := connection.Launch.Core
	if core == nil || !slices.ContainsFunc(connection.Machines, func(machine *cloud.Machine) bool { return machine.PackagePython() != "" }) {
		return wrong, fault
	}
	major, minor, _ := guest.MinimumPython(core.Version)
	wrong = pythonFault{Core: core, Minimum: fmt.Sprintf("%d.%d", major, minor), ForPackages: true}
	for _, p := range connection.Launch.Plays {
		if wrong.Task == nil && slices.Contains(p.Hosts, connection.Sample) {
			wrong.Task = seq.Find(p.Tasks, func(task *play.Task) bool {
				usesDNF := familyOfModule[task.Module] == guest.RedHatFamily || task.Module == "package" && !task.Args.Get("use").IsSet()
				return usesDNF && failsPlay(p, connection.Sample, task)
			})
		}
	}
	wrong.Machine, fault = onAnyMachine(connection, func(machine *cloud.Machine) value.Answer {
		wrong.Version = machine.PackagePython()
		return value.Fact(isOlder(wrong.Version, major, minor))
	})
	return wrong, fault.And(value.Fact(wrong.Task != nil))
}

func firstPythonTask(connection *handoff.FirstConnection) (*play.Play, *play.Task, value.Answer) {
	launch, host := connection.Launch, connection.Sample
	for _, p := range launch.Plays[slices.Index(launch.Plays, connection.Play):] {
		if p.Opaque {
			return nil, nil, launch.UnreadPlays()
		} else if p != connection.Play && !slices.Contains(p.Hosts, host) {
			continue
		}
		for _, task := range p.Tasks {
			if task.IsUnread() {
				return nil, nil, launch.UnreadTask(task)
			}
			if task.NeedsPython() && !task.IgnoresErrors && p.Exec(host, task).Connects != value.No {
				return p, task, value.Fact(true)
			}
		}
	}
	return nil, nil, value.Fact(false)
}

// holds says whether the machine lacks a Python that will do, and fills in how.
func (f *pythonFault) holds(core *handoff.CorePin) value.Answer {
	machine, named := f.Machine, f.Interpreter.Value.KnownText()
	unknown := machine.Gap
	present := machine.HasPython()
	if f.NoPython = present == value.No; !f.NoPython && path.IsAbs(named) {
		present = machine.HasInterpreter(named)
	}
	if machine.Image.Windows || present == value.No {
		return value.Fact(!machine.Image.Windows)
	}
	lacks := present.Because(unknown).Not()
	if core == nil {
		return lacks
	}
	version, known := versionOf(f.Interpreter), true
	if version == "" {
		version, known = machine.Python()
		known = known && present == value.Yes
	}
	major, minor, supported := guest.MinimumPython(core.Version)
	switch {
	case !supported:
		return lacks
	case !known:
		return value.Undecided(unknown())
	case isOlder(version, major, minor):
		f.Core, f.Version, f.Minimum = core, version, fmt.Sprintf("%d.%d", major, minor)
		return value.Fact(true)
	}
	return lacks
}

var majorMinor = lazyre.New(`^(\d+)\.(\d+)`)

func isOlder(version string, major, minor int) bool {
	match := majorMinor.FindStringSubmatch(version)
	if match == nil {
		return false
	}
	hasMajor, _ := strconv.Atoi(match[1])
	hasMinor, _ := strconv.Atoi(match[2])
	return hasMajor < major || hasMajor == major && hasMinor < minor
}

var (
	// Without a Python, no package module can run.
	addsFirstPython = &handoff.Preparation{
		BySetup: func(setup guest.Setup) bool { return setup.InstallsPython() != value.No },
		ByTask:  func(task *play.Task) bool { return task.RunsCommand() && task.Mentions(pythonWord) },
	}
	addsPython = &handoff.Preparation{
		BySetup: addsFirstPython.BySetup,
		ByTask: func(task *play.Task) bool {
			return (task.RunsCommand() || task.InstallsPackages()) && task.Mentions(pythonWord)
		},
	}
)
