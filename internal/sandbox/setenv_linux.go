package sandbox

// Setenv adds NAME=value pairs to the environment of the programs that start from
// now on. It must not run beside any other method.
func (d *Desktop) Setenv(pairs ...string) { d.setenv(pairs...) }
