// Package com calls COM objects without cgo: methods by slot, VARIANTs, BSTRs,
// and threads that can be left behind when another process never answers.
//
// In the packages that use it, a comment such as "IUnknown::Release" after a
// constant names what the headers test checks the constant against.
package com
