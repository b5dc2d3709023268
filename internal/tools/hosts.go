package tools

import "deskhand/internal/picture"

// HasIdleTimer reports whether the client's host decides itself, by a setting of its
// own, when an unused driver ends.
func (i ClientInfo) HasIdleTimer() bool { return i.Name == qwenBuiltIn }

// pictureLimits keeps DeepSeek Harness from rescaling a picture, after which the
// model's pixels would not be ours. The names are those of our plugin and of its MCP client.
func (i ClientInfo) pictureLimits() picture.Limits {
	if i.Name == "DeepSeek Harness" || i.Name == "dsh-mcp-client" {
		return picture.Limits{Longest: 2000, Area: 640_000}
	}
	return picture.Limits{}
}
