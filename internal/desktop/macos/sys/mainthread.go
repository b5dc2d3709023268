//go:build darwin || linux

package sys

import (
	"runtime"
	"sync"
)

// Only during initialization is a goroutine sure to be on the main thread.
func init() { runtime.LockOSThread() } //nolint:gochecknoinits // It is too late in main.

// mainThread takes the calls into HIToolbox, which is not thread safe and ends the
// process if it has to look the keyboard layout up on another thread.
var mainThread struct {
	sync.Mutex
	jobs chan func() // nil unless Main runs
}

// Main runs program on another goroutine and returns its result. Meanwhile the
// caller, which must be the main goroutine, makes the calls that need its thread.
func Main(program func() int) (status int) {
	jobs := make(chan func())
	offer := func(jobs chan func()) {
		mainThread.Lock()
		defer mainThread.Unlock()
		mainThread.jobs = jobs
	}
	offer(jobs)
	go func() {
		status = program()
		offer(nil)
		close(jobs)
	}()
	for job := range jobs {
		job()
	}
	return status
}

// onMain runs job on the main thread and waits for it. Without [Main], the best
// that can be done is to run one job at a time.
func (l *Lib) onMain(job func(*scope)) {
	done := make(chan struct{})
	run := func() {
		defer close(done)
		s := l.begin()
		defer s.end()
		job(s)
	}
	mainThread.Lock()
	defer mainThread.Unlock()
	if mainThread.jobs == nil {
		run()
	} else {
		mainThread.jobs <- run
	}
	<-done
}
