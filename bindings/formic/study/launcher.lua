-- Finds out from the environment whether this process is one of several that share a sweep.
local C = require("formic.base.ffi")

---@class formic.Launch
---@field rank integer From 0.
---@field ranks integer
---@field cores integer That this process should keep busy.
---@field array boolean Whether the others may start hours later.
---@field job? string Slurm's, which a job keeps when it is requeued.
---@field restarts integer How often it has been.
---@field group? string The same for all that were started together, if that is known.

---@param name string
---@return integer?
local function variable(name)
  return tonumber((os.getenv(name) or ""):match("^%d+"))
end

-- The rank, the number of ranks, and how many of them are on this machine: Open MPI, MPICH and srun.
local LAUNCHERS = {
  { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE" },
  { "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS" },
  { "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE" },
}

---@return formic.Launch
return function()
  local launch = { rank = 0, ranks = 1, cores = C.fmi_core_count(), array = false }
  local neighbours = 1
  for _, names in ipairs(LAUNCHERS) do
    local rank, ranks = variable(names[1]), variable(names[2])
    if rank and ranks and rank < ranks then
      launch.rank, launch.ranks = rank, ranks
      neighbours = math.max(variable(names[3]) or 1, 1)
      break
    end
  end
  local task = variable("SLURM_ARRAY_TASK_ID")
  if task then
    local tasks, step = math.max(variable("SLURM_ARRAY_TASK_COUNT") or 1, 1), variable("SLURM_ARRAY_TASK_STEP") or 1
    local place = math.floor((task - (variable("SLURM_ARRAY_TASK_MIN") or 0)) / math.max(step, 1)) % tasks
    launch.rank, launch.ranks, launch.array = place * launch.ranks + launch.rank, tasks * launch.ranks, true
  end
  -- Not every cluster binds a job to the cores that it was given.
  local given = variable("SLURM_CPUS_PER_TASK") or (variable("SLURM_CPUS_ON_NODE") or math.huge) / neighbours
  launch.cores = math.max(math.floor(math.min(launch.cores, C.fmi_online_cores() / neighbours, given)), 1)
  local job, cluster = os.getenv("SLURM_JOB_ID"), (os.getenv("SLURM_CLUSTER_NAME") or "") .. " "
  launch.job, launch.restarts = job and cluster .. job, variable("SLURM_RESTART_COUNT") or 0
  launch.group = task and os.getenv("SLURM_ARRAY_JOB_ID")
    or launch.ranks > 1 and (os.getenv("PMIX_NAMESPACE") or job and job .. "." .. (os.getenv("SLURM_STEP_ID") or ""))
    or nil
  return launch
end
