package build

import (
	"runtime"

	"seamlint/internal/handoff"
	"seamlint/internal/source/parallel"
)

// flowJob follows flows that need nothing of those beside them.
type flowJob struct {
	where  string
	follow func(*builder)
	// size is a guess at its cost, which decides only when it starts.
	size int
	// isMoot, if set, reports whether earlier jobs have made this one needless.
	isMoot func() bool
}

// followAll does some jobs on all cores, and takes their results in order. Should their order turn out to have
// mattered, the model is Spoilt.
func (b *builder) followAll(jobs []flowJob) {
	if b.options.InOrder || b.Repo.OrderMatters() || len(jobs) < 2 || runtime.GOMAXPROCS(0) == 1 {
		for _, job := range jobs {
			if job.isMoot == nil || !job.isMoot() {
				b.Guard(job.where, func() { job.follow(b) })
			}
		}
		return
	}
	b.Repo.WatchOrder()
	for i, apart := range parallel.MapLargestFirst(jobs, func(job flowJob) int { return job.size }, b.followApart) {
		if isMoot := jobs[i].isMoot; isMoot != nil && isMoot() {
			b.Repo.NoteOrderMatters()
		}
		b.take(apart)
	}
	b.Spoilt = b.Repo.OrderMatters()
	b.Repo.StopWatchingOrder()
}

// followApart does a job with a builder that shares all but the results with this one.
func (b *builder) followApart(job flowJob) (apart *builder) {
	apart = new(*b)
	apart.Followed, apart.walks, apart.applies, apart.adHoc, apart.isApart = new(handoff.Followed), nil, nil, nil, true
	defer func() {
		if recover() != nil {
			b.Repo.NoteOrderMatters() // so that it is met again, under Guard
		}
	}()
	if !b.IsCancelled() && !b.Repo.OrderMatters() {
		job.follow(apart)
	}
	return apart
}

func (b *builder) take(apart *builder) {
	b.Launches, b.Gaps = append(b.Launches, apart.Launches...), append(b.Gaps, apart.Gaps...)
	b.OutputReads, b.PassedVariables = append(b.OutputReads, apart.OutputReads...), append(b.PassedVariables, apart.PassedVariables...)
	b.walks, b.applies, b.adHoc = append(b.walks, apart.walks...), append(b.applies, apart.applies...), append(b.adHoc, apart.adHoc...)
	for _, change := range apart.postponed {
		change()
	}
}

// inTurn makes a change to what all flows share, once the flows before this one have made theirs.
func (b *builder) inTurn(change func()) {
	if b.isApart {
		b.postponed = append(b.postponed, change)
	} else {
		change()
	}
}
