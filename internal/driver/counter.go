package driver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"deskhand/internal/desktop"
)

// indexBlock is how many indexes are set aside with one write.
const indexBlock = 250

// A counter gives out element indexes. It sets them aside in a file before it uses
// them, so no other daemon, now or later, gives the same one.
type counter struct {
	path string

	mu        sync.Mutex
	last, end int
}

func (c *counter) take() (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == c.end {
		if err := c.reserve(); err != nil {
			return 0, desktop.BadSettings.Errorf("cannot keep count of element indexes: %w. Mend or delete that file", err)
		}
	}
	c.last++
	return c.last, nil
}

func (c *counter) reserve() error {
	if err := os.MkdirAll(filepath.Dir(c.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(c.path+".lock", flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	data, err := os.ReadFile(c.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	used := 0
	if text := strings.TrimSpace(string(data)); text != "" {
		if used, err = strconv.Atoi(text); err != nil {
			return fmt.Errorf("%s holds no number", c.path)
		}
	}
	used = max(used, c.end)
	// The number only grows, so writing in place never leaves the file empty or short.
	f, err := os.OpenFile(c.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, used+indexBlock)
	if err = errors.Join(err, f.Close()); err == nil {
		c.last, c.end = used, used+indexBlock
	}
	return err
}
