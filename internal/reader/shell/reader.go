package shell

import (
	"cmp"
	"sync"

	"seamlint/internal/handoff/flow"

	"mvdan.cc/sh/v3/syntax"

	"seamlint/internal/budget"
	"seamlint/internal/handoff/overlay"
	"seamlint/internal/reader/shell/shellparse"
	"seamlint/internal/source"
	"seamlint/internal/source/memo"
	"seamlint/internal/value"
)

// Reader walks the shell text of one repository. Flows may use it concurrently.
type Reader struct {
	// RenderJinja renders the templates of Python programs. Without it they are unknown.
	RenderJinja func(template, variables value.Value) value.Value

	repo          *source.Repo
	projectOf     func(path string) string
	reserves      memo.Map[string, *budget.Reserve] // by project
	traits        memo.Map[*syntax.FuncDecl, traits]
	parsed        memo.Map[shellText, parsedShell]
	imageCommands memo.Once[[]string]

	mu       sync.Mutex
	handlers map[string]Handler
	called   map[string]bool
	counted  map[countedScript]bool
	// lent holds the session of each flow that is now inside a handler.
	lent map[*overlay.View]*session
}

// Handler models a program. It returns what the program prints, or Absent when that is unknown.
type Handler = func(Command, World) (stdout value.Value, handled bool)

// Context is the shell in which text runs. A zero Umask means the default.
type Context struct {
	flow.Step
	Vars    value.Env     // set but not exported
	Args    []value.Value // $1 and onwards; see UnknownArgs
	Errexit bool
	// Pipefail is set when a pipe fails if any of its commands does.
	Pipefail bool
	// PlainSh is set for /bin/sh, which may lack what Bash adds. The World is told of each such command.
	PlainSh bool

	functions *binding
}

// Result is what running some text leaves.
type Result struct {
	Stdout value.Value
	// Context is the shell after the text, so that a caller can carry on in it.
	Context Context
	// Cost is about how many steps it took.
	Cost int
}

// Entry is a flow that can be run.
type Entry struct {
	flow.Flow
	Run func(World)
}

// NewReader returns a reader for a repository.
func NewReader(repo *source.Repo) *Reader {
	r := &Reader{
		repo:      repo,
		projectOf: func(string) string { return "" },
		counted:   map[countedScript]bool{},
		handlers:  map[string]Handler{},
		called:    map[string]bool{},
		lent:      map[*overlay.View]*session{},
	}
	r.parsed.KeepIn(repo.Kept(), "shell")
	return r
}

// Repo returns the repository.
func (r *Reader) Repo() *source.Repo { return r.repo }

// Handle offers each run of a program to a handler before the World. Text that the handler runs on the same
// files counts against the depth and the budgets of the flow that reached it.
func (r *Reader) Handle(program string, handler Handler) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handlers[program] = handler
}

// MarkCalled records that something runs the script at a path from the root, so that Scripts leaves it out.
func (r *Reader) MarkCalled(path string) {
	path = r.repo.Stat(path).Real
	r.mu.Lock()
	defer r.mu.Unlock()
	r.called[path] = true
}

// AsOneFlow makes all the text that work runs on the files of w share the budgets of the flow that starts at a span.
func (r *Reader) AsOneFlow(w World, at source.Span, work func()) {
	defer r.lend(w.Files(), r.sessionFor(w, at))()
	work()
}

// RunShell walks shell text.
func (r *Reader) RunShell(text value.Value, ctx Context, w World) Result {
	return r.run(ctx, w, text.Span(), func(sh *shell) { sh.evaluate(text, ctx.At.Or(text.Span())) })
}

// RunProgram walks one command, whose words are already expanded.
func (r *Reader) RunProgram(argv []value.Value, ctx Context, w World) Result {
	at := ctx.At
	if len(argv) > 0 {
		at = at.Or(argv[0].Span())
	}
	return r.run(ctx, w, at, func(sh *shell) { sh.last = sh.program(argv, at) })
}

func (r *Reader) run(ctx Context, w World, at source.Span, work func(*shell)) Result {
	sh := r.sessionFor(w, ctx.At.Or(at)).newShell(ctx, w)
	start, before := sh.state, sh.cost()
	work(sh)
	after := sh.state
	sh.finish(start)
	if after.ended {
		after = sh.state
	}
	ctx.Dir, ctx.DirGuessed, ctx.Umask, ctx.Errexit = after.dir, after.dirGuessed, after.umask, after.errexit
	ctx.Env, ctx.Vars = after.exported(), after.unexported()
	ctx.Args, ctx.functions = after.args, after.functions
	return Result{Stdout: sh.printed(nil, sh.out, at), Context: ctx, Cost: sh.cost() - before}
}

func (s *session) newShell(ctx Context, w World) *shell {
	return &shell{
		session: s,
		world:   w,
		state: state{
			scope:      scope{env: ctx.Env, plain: ctx.Vars},
			functions:  ctx.functions,
			args:       ctx.Args,
			dir:        ctx.Dir,
			dirGuessed: ctx.DirGuessed,
			umask:      cmp.Or(ctx.Umask, overlay.DefaultUmask),
			errexit:    ctx.Errexit,
			pipefail:   ctx.Pipefail,
			last:       succeeded,
		},
		plainSh:        ctx.PlainSh,
		job:            ctx.Job,
		assumed:        ctx.Assumed,
		inside:         ctx.Container,
		guards:         ctx.Guards,
		loop:           ctx.Loop,
		ignored:        ctx.FailureIgnored,
		ignoredOutside: ctx.FailureIgnored,
		exits:          new([]state),
		passes:         1,
	}
}

func (r *Reader) sessionFor(w World, at source.Span) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	if lent := r.lent[w.Files()]; lent != nil {
		return lent
	}
	return r.newSession(at)
}

// lend makes text that is run on a view join a session, or start its own when that is nil, until undo.
func (r *Reader) lend(view *overlay.View, s *session) (undo func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := r.lent[view]
	if s == nil {
		delete(r.lent, view)
	} else {
		r.lent[view] = s
	}
	return func() { r.lend(view, before) }
}

func (r *Reader) handler(program string) Handler {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.handlers[program]
}

// shellText is a file, or else some text.
type shellText struct {
	file *source.File
	text string
}

type parsedShell struct {
	file *syntax.File
	err  *source.Error
}

// shortText is the length up to which the tree of a command is kept. A pipeline runs the same lines in many jobs.
const shortText = 512

func (r *Reader) parse(doc *value.Doc) (*syntax.File, *source.Error) {
	key := shellText{file: doc.File}
	if doc.File == nil {
		if key.text = doc.Text; len(doc.Text) > shortText {
			return shellparse.Parse(doc)
		}
	}
	isOwn := doc.File != nil
	parsed := r.parsed.Get(key, func() parsedShell {
		file, err := shellparse.Parse(doc)
		isOwn = true
		return parsedShell{file, err}
	})
	if parsed.err != nil && !isOwn {
		return shellparse.Parse(doc) // for the place of this text's fault
	}
	return parsed.file, parsed.err
}
