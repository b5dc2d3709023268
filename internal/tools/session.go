package tools

import (
	"cmp"
	"context"
	"sync"

	"deskhand/internal/cursor"
	"deskhand/internal/desktop"
	"deskhand/internal/driver"
)

// maxSessions is how many named sessions a client may have open.
const maxSessions = 64

// state is what is remembered of one client.
type state struct {
	view  driver.View
	files files

	mu       sync.Mutex
	base     session // for calls that name no session, or one that is not open
	sessions map[string]*session
	log      []logEntry // for computer_use
}

// A session scopes picture settings, a cursor and a recording. Its fields need
// the lock of its state.
type session struct {
	preferences
	name      string
	cursors   map[string]*cursor.Cursor
	recording *recording
}

// preferences are a client's own picture settings.
type preferences struct {
	maxImageDimension *int
	captureMode       string
}

func (s *state) session(name string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.sessions[name], &s.base)
}

func (s *state) close() {
	s.mu.Lock()
	all := []*session{&s.base}
	for _, named := range s.sessions {
		all = append(all, named)
	}
	s.sessions = nil
	s.mu.Unlock()
	for _, one := range all {
		s.end(one)
	}
}

func (s *state) end(one *session) {
	s.mu.Lock()
	cursors, recording := one.cursors, one.recording
	one.cursors, one.recording = nil, nil
	s.mu.Unlock()
	for _, c := range cursors {
		c.Close()
	}
	if recording != nil {
		recording.abandon()
	}
}

// preferences returns the settings of the call's session, over the client's.
func (c *call) preferences() preferences {
	c.state.mu.Lock()
	defer c.state.mu.Unlock()
	base := c.state.base
	return preferences{cmp.Or(c.session.maxImageDimension, base.maxImageDimension), cmp.Or(c.session.captureMode, base.captureMode, "som")}
}

type sessionName struct {
	Session string `json:"session" arg:"required" doc:"A name of your choice. Any tool takes it as session."`
}

type startSession struct{ sessionName }

func (a startSession) run(_ context.Context, c *call) (Reply, error) {
	s := c.state
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[a.Session] == nil {
		if len(s.sessions) == maxSessions {
			return Reply{}, desktop.InvalidArguments.Errorf("%d sessions are open. End one with end_session", maxSessions)
		}
		if s.sessions == nil {
			s.sessions = map[string]*session{}
		}
		s.sessions[a.Session] = &session{name: a.Session}
	}
	return say("session %.100q is open", a.Session)
}

type endSession struct{ sessionName }

func (a endSession) run(_ context.Context, c *call) (Reply, error) {
	s := c.state
	s.mu.Lock()
	one := s.sessions[a.Session]
	delete(s.sessions, a.Session)
	s.mu.Unlock()
	if one != nil {
		s.end(one)
	}
	return say("session %.100q is closed", a.Session)
}
