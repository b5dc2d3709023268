package picture

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	// bandRows is the height of the parts in which a picture is worked on.
	bandRows   = 32
	maxWorkers = 4
)

func bandsIn(rows int) int { return (rows + bandRows - 1) / bandRows }

func workersFor(rows int) int { return max(1, min(maxWorkers, runtime.GOMAXPROCS(0), rows/64)) }

// inBands shares the bands out among the processors and waits for the work. Each
// worker gets its own function from hire.
func inBands(rows int, hire func() func(band, top, bottom int)) {
	var taken atomic.Int64
	work := func() {
		do := hire()
		for i := int(taken.Add(1)) - 1; i < bandsIn(rows); i = int(taken.Add(1)) - 1 {
			do(i, i*bandRows, min((i+1)*bandRows, rows))
		}
	}
	var wg sync.WaitGroup
	for range workersFor(rows) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}
