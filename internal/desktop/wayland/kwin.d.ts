// What KWin gives its scripts, and the bus name that deskhand puts before this one.
declare const workspace: any;
declare function callDBus(service: string, path: string, iface: string, method: string, ...args: unknown[]): void;
declare const DESKHAND: string;
