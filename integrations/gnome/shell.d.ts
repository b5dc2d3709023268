// The shell's own objects, which the type check takes as they come.
declare const global: any;
declare module "gi://*";
declare module "resource://*";
