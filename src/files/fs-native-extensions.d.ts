declare module "fs-native-extensions" {
  /** Takes the system's exclusive lock on an open file, until it is closed. False if it is taken. */
  export function tryLock(descriptor: number): boolean;
}
