# Everything but the commands, which calls no MPI.
add_library(sluice_sim STATIC
    base/inputs.c base/lines.c base/map.c base/options.c base/quantity.c base/spec.c
    topology/dragonfly.c topology/figures.c topology/grid.c topology/pgft.c topology/topology.c
    routing/acor.c routing/contention.c routing/dor.c routing/dragonfly.c routing/lian.c
    routing/modk.c routing/multipath.c routing/piggyback.c routing/qcn_switch.c routing/routing.c
    routing/opensm.c
    engine/agenda.c engine/calendar.c engine/credit.c engine/deadlock.c engine/delivery.c
    engine/device.c engine/district.c engine/output.c engine/parallel.c engine/post.c
    engine/result.c engine/round.c engine/run.c engine/state.c
    workload/pattern.c workload/seating.c workload/synthetic.c
    ethernet/links.c ethernet/marking.c ethernet/outputs.c ethernet/pfc.c ethernet/targeted.c
    rlcc/arena.c rlcc/boost.c rlcc/perceptron.c rlcc/train.c
    experiment/controllers.c experiment/lossless.c experiment/scheduling.c
    scenario/figures.c scenario/scenario.c scenario/trial.c
    experiment/dragonflies.c experiment/flow_model.c experiment/mapping.c
    experiment/experiment.c experiment/trees.c)
target_link_libraries(sluice_sim PUBLIC sluice_policy sluice_report m)
add_subdirectory(trace)
add_subdirectory(replay)
add_subdirectory(page)
add_subdirectory(topology/site)
add_subdirectory(flow_model)
add_subdirectory(flow_workload)
add_subdirectory(place)

# `sluice sim` becomes this.
add_executable(sluice-sim command/experiment.c command/job.c command/main.c command/output.c
                          command/run.c command/sweep.c command/links.c command/place.c
                          command/needless.c command/progress_bar.c command/train.c)
target_link_libraries(sluice-sim PRIVATE sluice_sim sluice_mpi)
sluice_install(sluice-sim libexec)
