"""What is compared with what, and the target for each."""

from benchmarks.rows import influence, seeds, sensors, serving, shared, wells

SECTIONS = {
    "sensors": sensors.accuracy,
    "sensors-plant": sensors.running_plant,
    "sensors-ablation": sensors.ablation,
    "sensors-speed": sensors.speed,
    "wells": wells.accuracy,
    "wells-speed": wells.speed,
    "influence": influence.accuracy,
    "influence-speed": influence.speed,
    "serving": serving.start,
    "seeds": seeds.accuracy,
    "seeds-speed": seeds.speed,
    "search": shared.search,
    "size": shared.size,
}
