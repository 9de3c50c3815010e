import { mount } from "./parts/mount.js";
import { Playground } from "./playground/playground.js";

mount(<Playground />);
