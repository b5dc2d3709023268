package atspi

// Calls returns how many calls the client has started on its lasting connections,
// and how many of them await an answer.
func (c *Client) Calls() (started, pending int) {
	c.turn <- struct{}{}
	defer c.turn.leave()
	started, pending = c.bus.conn.Counts()
	for _, a := range c.bus.appsWhere(func(*app) bool { return true }) {
		if conn := a.conn(); conn != c.bus.conn {
			s, p := conn.Counts()
			started, pending = started+s, pending+p
		}
	}
	return started, pending
}
