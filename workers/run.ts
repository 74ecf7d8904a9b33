import { expose } from "comlink";
import * as tasks from "../src/ui/features/batch/run-tasks";

expose({ ...tasks });
