//go:build windows

package uia

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"deskhand/internal/desktop"
	"deskhand/internal/desktop/win32/com"
	"deskhand/internal/desktop/win32/winapi"
)

// How long UI Automation waits for an app, in milliseconds. They bound how long
// a thread stays stuck after its caller has given up.
const (
	connectTimeout = 2000
	callTimeout    = 10000
)

// ErrEmpty means that UI Automation knows nothing of a window's content.
var ErrEmpty = errors.New("UI Automation gave no tree")

// A Client is a connection to UI Automation. It is safe for concurrent use.
type Client struct {
	// inUse is held for reading by every call, so that Close frees nothing under one.
	inUse      sync.RWMutex
	automation *com.Object // nil once closed
	subtree    *com.Object // the cache request of a read
	single     *com.Object // the cache request for one element
	hosts      *com.Object // a walker over the elements that are windows; may be nil

	held held
}

// Open connects to the system's UI Automation.
func Open() (_ *Client, err error) {
	automation, err := com.Create(classAutomation, iidAutomation)
	if err != nil {
		return nil, fmt.Errorf("creating UI Automation: %w", err)
	}
	c := &Client{automation: automation}
	defer func() {
		if err != nil {
			c.Close()
			err = fmt.Errorf("setting up UI Automation: %w", err)
		}
	}()
	if c.subtree, err = c.newRequest(scopeSubtree); err != nil {
		return nil, err
	}
	if c.single, err = c.newRequest(scopeElement); err != nil {
		return nil, err
	}
	c.hosts = c.newHostWalker()
	// By default UI Automation focuses an element before it acts on it.
	if err := errors.Join(automation.Call(slotAutoSetFocus, 0),
		automation.Call(slotConnectTimeout, connectTimeout), automation.Call(slotCallTimeout, callTimeout)); err != nil {
		return nil, err
	}
	return c, nil
}

// Close waits for running calls and releases everything.
func (c *Client) Close() {
	c.inUse.Lock()
	defer c.inUse.Unlock()
	c.held.clear()
	for _, o := range []**com.Object{&c.hosts, &c.single, &c.subtree, &c.automation} {
		(*o).Release()
		*o = nil
	}
}

// use keeps the client open until done is called.
func (c *Client) use() (done func(), err error) {
	c.inUse.RLock()
	if c.automation == nil {
		c.inUse.RUnlock()
		return nil, desktop.Interrupted.Errorf("deskhand is closing. Try again")
	}
	return c.inUse.RUnlock, nil
}

// A new request filters by the control view already.
func (c *Client) newRequest(scope uintptr) (*com.Object, error) {
	request, err := c.automation.Get(slotNewRequest)
	if err != nil {
		return nil, err
	}
	if err := request.Call(slotSetScope, scope); err != nil {
		request.Release()
		return nil, err
	}
	for _, id := range cached {
		_ = request.Call(slotAddProperty, uintptr(id)) // An older Windows lacks some, which then read as absent.
	}
	return request, nil
}

func (c *Client) newHostWalker() *com.Object {
	windowless, err := c.automation.Get(slotPropertyCondition, propWindow, uintptr(unsafe.Pointer(com.IntVariant(0))))
	if err != nil {
		return nil
	}
	defer windowless.Release()
	isWindow, err := c.automation.Get(slotNotCondition, windowless.Arg())
	if err != nil {
		return nil
	}
	defer isWindow.Release()
	walker, _ := c.automation.Get(slotNewWalker, isWindow.Arg())
	return walker
}

// host returns the nearest window at or above an element, or zero if unknown.
func (c *Client) host(element *com.Object) winapi.HWND {
	if c.hosts == nil {
		return 0
	}
	above, err := c.hosts.Get(slotNormalize, element.Arg(), c.single.Arg())
	if err != nil {
		return 0
	}
	defer above.Release()
	return load(above).window()
}

// each calls f with the members of an element or range array, and releases it.
func each(array *com.Object, f func(*com.Object)) {
	defer array.Release()
	n, _ := array.Int(slotLength)
	for i := range n {
		if item, err := array.Get(slotItem, uintptr(i)); err == nil {
			f(item)
			item.Release()
		}
	}
}

func pattern(element *com.Object, id int) (*com.Object, error) {
	return element.Get(slotPattern, uintptr(id), uintptr(unsafe.Pointer(patternInterfaces[id].Ptr())))
}

// refusal words the failures that mean the same for every call.
func refusal(err error) error {
	switch {
	case errors.Is(err, errNotAvailable):
		return desktop.ErrElementGone
	case errors.Is(err, errTimeout):
		return desktop.NotResponding.Errorf("the app did not answer UI Automation in time. Try again later")
	case errors.Is(err, errNotEnabled):
		return desktop.NotActionable.Errorf("the element is disabled. Read the window to see what it waits for")
	case errors.Is(err, com.ErrAccessDenied):
		return desktop.PermissionMissing.Errorf("Windows denies access to this app's elements. Ask the person to do this step")
	default:
		return err
	}
}
