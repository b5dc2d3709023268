package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"deskhand/internal/desktop"
)

const (
	// A plain read names shownFiles of a folder. One with over maxFiles is not listed.
	shownFiles = 60
	maxFiles   = 50_000

	mutePane   = "this view does not expose its files: see the picture, type a name to select one, or list them with ctrl+2"
	listedPane = "names are from the folder on disk, without hidden ones: type one to select it"
)

// A folderView is Thunar's icon or compact view, which has no children.
type folderView struct {
	*node
	element *desktop.Element
}

// fillFolder gives the window's one such view the names in the folder that it shows.
// A gentle read is of what is on the screen alone, which the disk cannot tell.
func (r *reader) fillFolder(ctx context.Context, root *desktop.Element) {
	if len(r.folders) != 1 || r.pace != nil {
		return
	}
	names, ok := r.filesIn(ctx, location(root, r.window.Title))
	if !ok {
		return
	}
	view := r.folders[0]
	view.element.Value = listedPane
	if !r.whole && len(names) > shownFiles {
		view.element.Value += fmt.Sprintf(". %d more: use query", len(names)-shownFiles)
		names = names[:shownFiles]
	}
	for _, name := range names {
		if strings.Contains(strings.ToLower(name), r.query) {
			ref := view.ref(fileName, int(crc32.ChecksumIEEE([]byte(name))>>1))
			view.element.Children = append(view.element.Children, &desktop.Element{Ref: ref, Role: desktop.Text, Name: name, Caret: -1, End: -1})
		}
	}
}

// location returns the path in the address bar, unless the title shows that it is
// only being typed there.
func location(root *desktop.Element, title string) string {
	for e := range root.All() {
		if e.Role != desktop.Textbox || !path.IsAbs(e.Value) || e.State.Has(desktop.Focused) {
			continue
		}
		folder := path.Clean(e.Value)
		if title = strings.TrimSuffix(title, " - Thunar"); title == folder || title == path.Base(folder) {
			return folder
		}
	}
	return ""
}

// filesIn returns the names in a folder as the app sees it, with a slash after those
// of folders, which come first. A network drive may never answer.
func (r *reader) filesIn(ctx context.Context, folder string) (names []string, ok bool) {
	if folder == "" {
		return nil, false
	}
	listed := make(chan []fs.DirEntry, 1)
	go func() {
		defer close(listed)
		dir, err := os.Open(fmt.Sprintf("/proc/%d/root%s", r.window.PID, folder))
		if err != nil {
			return
		}
		defer dir.Close()
		if entries, err := dir.ReadDir(maxFiles + 1); (err == nil || errors.Is(err, io.EOF)) && len(entries) <= maxFiles {
			listed <- entries
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	var entries []fs.DirEntry
	select {
	case entries, ok = <-listed:
	case <-ctx.Done():
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int {
		return cmp.Or(bit(b.IsDir())-bit(a.IsDir()), strings.Compare(a.Name(), b.Name()))
	})
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "~") {
			names = append(names, strings.ToValidUTF8(name, "\uFFFD")+strings.Repeat("/", bit(entry.IsDir())))
		}
	}
	return names, ok
}
