import { expose } from "comlink";
import * as tasks from "../src/ui/services/workers/import-tasks";

expose({ ...tasks });
