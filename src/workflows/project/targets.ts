/** From this many labelled photos on, some are kept out of training to check the model on. */
export const LEAST_TO_CHECK = 5;
/** Labelled photos that usually give a first useful model. */
export const ENOUGH_TO_START = 12;
