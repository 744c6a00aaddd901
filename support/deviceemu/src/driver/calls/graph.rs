//! A graph's structure: making, cloning and destroying it, and its nodes and edges.

use crate::driver::graph::{Node, Task};
use crate::driver::state::Driver;
use crate::ffi::{In, Out, Result, Status, Text};

/// Gives a list in the way that the graph calls do. With no `out` there is only its length.
/// Otherwise `count` comes as the room that there is, and what is left of that is zeroed.
fn put_list(outs: &[(Out<u64>, &[u64])], count: In<usize>) -> Result {
    let mut len = outs[0].1.len();
    let room = count.get()?;
    for (out, values) in outs.iter().filter(|(out, _)| !out.is_null()) {
        Status::InvalidValue.unless(room > 0)?;
        len = len.min(room);
        for index in 0..room {
            out.put_at(index, values.get(index).copied().unwrap_or(0))?;
        }
    }
    count.as_out().put(len)
}

/// The nodes that a call lists. Their edges' `data`, if they have any, must be the ordinary kind's.
pub fn listed(nodes: In<u64>, data: In<u64>, count: usize) -> Result<Vec<u64>> {
    if data.address() != 0 && data.list(count)?.iter().any(|&edge| edge != 0) {
        return Err(
            Status::NotSupported.because("the emulator does not support programmatic edges")
        );
    }
    nodes.list(count)
}

impl Driver {
    pub(super) fn nodes(&self, graph: u64) -> Result<&[u64]> {
        Ok(&self
            .objects
            .graphs
            .get(&graph)
            .ok_or(Status::InvalidValue)?
            .nodes)
    }

    pub fn node(&mut self, handle: u64) -> Result<&mut Node> {
        Ok(self
            .objects
            .nodes
            .get_mut(&handle)
            .ok_or(Status::InvalidValue)?)
    }

    /// They must all be in `graph`, and differ.
    pub(super) fn check_nodes(&self, graph: u64, nodes: &[u64]) -> Result {
        let all = self.nodes(graph)?;
        let is_good =
            |at: usize| all.binary_search(&nodes[at]).is_ok() && !nodes[..at].contains(&nodes[at]);
        Status::InvalidValue.unless((0..nodes.len()).all(is_good))
    }

    pub fn create_graph(&mut self, out: Out<u64>, flags: u32) -> Result {
        Status::InvalidValue.unless(flags == 0 && !out.is_null())?;
        out.put(self.objects.add_graph())
    }

    pub fn clone_graph(&mut self, graph: u64, is_child: bool) -> Result<u64> {
        let originals = self.nodes(graph)?.to_vec();
        let owns_memory = |node| {
            matches!(
                self.objects.nodes[node].task,
                Task::Allocate { .. } | Task::Free(_)
            )
        };
        if originals.iter().any(owns_memory) {
            let reason = "a graph that allocates or frees cannot be cloned, or be a child";
            return Err(Status::NotSupported.because(reason));
        }
        let (clone, mut clones) = (self.objects.add_graph(), Vec::new());
        for &original in &originals {
            let task = match self.node(original)?.task.clone() {
                Task::Child(child) => Task::Child(self.clone_graph(child, true)?),
                task => task,
            };
            clones.push(self.objects.add_node(clone, task, Vec::new()));
        }
        for (&original, &handle) in originals.iter().zip(&clones) {
            let places = self
                .node(original)?
                .after
                .iter()
                .flat_map(|node| originals.binary_search(node));
            let after = places.map(|place| clones[place]).collect();
            let node = self.node(handle)?;
            (node.original, node.after) = (original, after);
        }
        self.objects.graphs.entry(clone).or_default().is_child = is_child;
        Ok(clone)
    }

    pub fn find_in_clone(&self, original: u64, clone: u64) -> Result<u64> {
        let is_it = |node: &&u64| original != 0 && self.objects.nodes[*node].original == original;
        Ok(*self
            .nodes(clone)?
            .iter()
            .find(is_it)
            .ok_or(Status::InvalidValue)?)
    }

    pub fn destroy_graph(&mut self, graph: u64) -> Result {
        let found = self.objects.graphs.get(&graph);
        Status::InvalidValue.unless(found.is_some_and(|graph| !graph.is_child))?;
        Status::IllegalState
            .unless(self.objects.captures.values().all(|one| one.graph != graph))?;
        self.remove_graph(graph);
        Ok(())
    }

    pub(super) fn remove_graph(&mut self, graph: u64) {
        for node in self.objects.graphs.remove(&graph).unwrap_or_default().nodes {
            self.remove_node(node);
        }
    }

    /// With all that it owns.
    fn remove_node(&mut self, node: u64) {
        match self.objects.nodes.remove(&node).map(|node| node.task) {
            Some(Task::Child(child)) => self.remove_graph(child),
            Some(task) => self.give_up_reservation(&task),
            None => {}
        }
    }

    /// For a task that is gone. If it kept an address, and nothing else could allocate there, that goes too.
    pub(super) fn give_up_reservation(&mut self, task: &Task) {
        let &Task::Allocate { address, .. } = task else {
            return;
        };
        let is_reserved = self
            .notes
            .get(&address)
            .is_some_and(|notes| notes.is_reserved);
        if is_reserved && self.allocator_of(address).is_none() {
            self.release(address);
        }
    }

    /// The task, in any graph, that allocates the memory at `inside`, whether or not it has done so.
    pub(super) fn allocator_of(&self, inside: u64) -> Option<&Task> {
        let steps = self.objects.executables.values().flat_map(|one| &one.steps);
        let mut tasks = steps
            .map(|step| &step.task)
            .chain(self.objects.nodes.values().map(|node| &node.task));
        tasks.find(|task| matches!(**task, Task::Allocate { address, bytes, .. } if inside.wrapping_sub(address) < bytes as u64))
    }

    pub fn destroy_node(&mut self, node: u64) -> Result {
        let graph = self.node(node)?.graph;
        self.remove_node(node);
        let others = &mut self.objects.graphs.entry(graph).or_default().nodes;
        others.retain(|&other| other != node);
        for other in others.clone() {
            self.node(other)?.after.retain(|&earlier| earlier != node);
        }
        Ok(())
    }

    /// Adds, or else removes, an edge from each node of one list to its partner in the other.
    pub fn set_edges(&mut self, graph: u64, from: Vec<u64>, to: In<u64>, adds: bool) -> Result {
        self.nodes(graph)?;
        for (index, &from) in from.iter().enumerate() {
            let to = to.get_at(index)?;
            self.check_nodes(graph, &[from, to])?;
            let after = &mut self.node(to)?.after;
            Status::InvalidValue.unless(after.contains(&from) != adds)?;
            after.retain(|&other| other != from);
            after.extend(adds.then_some(from));
        }
        Ok(())
    }

    /// Where each edge starts, and where each ends.
    fn edges(&self, graph: u64) -> Result<[Vec<u64>; 2]> {
        let (mut from, mut to) = (Vec::new(), Vec::new());
        for node in self.nodes(graph)? {
            from.extend(&self.objects.nodes[node].after);
            to.resize(from.len(), *node);
        }
        Ok([from, to])
    }

    pub fn list_edges(
        &self,
        graph: u64,
        [starts, ends, data]: [Out<u64>; 3],
        count: In<usize>,
    ) -> Result {
        let [from, to] = self.edges(graph)?;
        Status::InvalidValue.unless(starts.is_null() == ends.is_null())?;
        put_list(&[(starts, &from), (ends, &to), (data, &[])], count)
    }

    pub fn list_nodes(
        &self,
        graph: u64,
        out: Out<u64>,
        count: In<usize>,
        only_roots: bool,
    ) -> Result {
        let mut nodes = self.nodes(graph)?.to_vec();
        nodes.retain(|node| !only_roots || self.objects.nodes[node].after.is_empty());
        put_list(&[(out, &nodes)], count)
    }

    /// The nodes that depend on this one if `later`, or else those that it depends on.
    pub fn list_neighbours(
        &mut self,
        node: u64,
        [out, data]: [Out<u64>; 2],
        count: In<usize>,
        later: bool,
    ) -> Result {
        let (graph, mut nodes) = (self.node(node)?.graph, self.node(node)?.after.clone());
        if later {
            nodes = self.nodes(graph)?.to_vec();
            nodes.retain(|other| self.objects.nodes[other].after.contains(&node));
        }
        put_list(&[(out, &nodes), (data, &[])], count)
    }

    /// Writes its nodes and edges in Graphviz's language.
    pub fn draw_graph(&self, graph: u64, path: Text) -> Result {
        let mut text = String::from("digraph {\n");
        for handle in self.nodes(graph)? {
            let node = &self.objects.nodes[handle];
            let label = match &node.task {
                Task::Kernel(call) => call.launch.kernel().name(),
                task => task.kind().1,
            };
            text += &format!("  {handle} [label={label:?}];\n");
            for earlier in &node.after {
                text += &format!("  {earlier} -> {handle};\n");
            }
        }
        std::fs::write(path.get()?, text + "}\n")
            .map_err(|error| Status::OperatingSystem.because(error))
    }
}
