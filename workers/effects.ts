import { expose } from "comlink";
import { fitEffects } from "../src/analysis/effects/fit-effects";

expose(fitEffects);
